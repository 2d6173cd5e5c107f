import { type Identity, Refusal } from '@scansion/protocol';
import { call } from '../api.ts';
import { openInBrowser } from '../browser.ts';
import { type Endpoint, locateServer } from '../endpoint.ts';
import { linkFor, STDOUT } from '../links.ts';
import { type Stopping, whenStopped } from '../stopping.ts';
import { print, tell } from '../terminal.ts';
import { serveHome } from './serve.ts';

function invite(endpoint: Endpoint): void {
  const following = '/?follow=1';
  const [dashboard, wall] = [following, '/wall'].map((path) => linkFor(STDOUT, endpoint, path));
  print(`The dashboard:  ${dashboard}`, `The wall:       ${wall}`, 'Ctrl-C ends the demo.');
  openInBrowser(endpoint, following);
}

async function run(endpoint: Endpoint, loops: boolean, ending: Stopping): Promise<void> {
  const { role } = await call<Identity>('GET', '/me');
  if (role !== 'operator') throw new Refusal('forbidden', "The demo needs an operator's token. Check SCANSION_TOKEN.");
  if (process.platform !== 'linux') {
    tell('Jobs are measured only on Linux and WSL2, so the dashboard has no examples here.');
    invite(endpoint);
    return ending.stopped;
  }
  const [{ claimStage }, { perform }] = await Promise.all([import('../demo/janitor.ts'), import('../demo/perform.ts')]);
  const clearUp = await claimStage();
  try {
    invite(endpoint);
    await perform(loops, ending);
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
