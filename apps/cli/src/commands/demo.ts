import { call } from '@scansion/client/api';
import { type Endpoint, locateServer } from '@scansion/client/endpoint';
import { type Stopping, whenStopped } from '@scansion/client/stopping';
import { print, tell } from '@scansion/client/terminal';
import { Refusal } from '@scansion/protocol';
import { openInBrowser } from '../browser.ts';
import { linkFor, STDOUT } from '../links.ts';
import { serveHome } from './serve.ts';

function invite(endpoint: Endpoint): void {
  const following = '/?follow=1';
  const [dashboard, wall] = [following, '/wall'].map((path) => linkFor(STDOUT, endpoint, path));
  print(`The dashboard:  ${dashboard}`, `The wall:       ${wall}`, 'Ctrl-C ends the demo.');
  openInBrowser(endpoint, following);
}

async function run(endpoint: Endpoint, loops: boolean, ending: Stopping): Promise<void> {
  const { role } = await call('GET', ['me']);
  if (role !== 'operator') throw new Refusal('forbidden', "The demo needs an operator's token. Check SCANSION_TOKEN.");
  if (process.platform !== 'linux') {
    tell('Jobs are measured only on Linux and WSL2, so the dashboard has no examples here.');
    invite(endpoint);
    return ending.stopped;
  }
  const [{ lockDemo }, { playRounds }] = await Promise.all([
    import('@scansion/demo/lock'),
    import('@scansion/demo/rounds'),
  ]);
  const clearUp = await lockDemo();
  try {
    invite(endpoint);
    await playRounds(loops, ending);
  } finally {
    await clearUp();
  }
}

export async function demo({ loop = false }: { loop?: boolean }): Promise<void> {
  const ending = whenStopped();
  const found = locateServer();
  const { endpoint, close } = found
    ? { endpoint: found, close: undefined }
    : await serveHome({ host: '127.0.0.1' }, ending.stop);
  try {
    await run(endpoint, loop, ending);
  } finally {
    await close?.();
  }
  process.exit(0);
}
