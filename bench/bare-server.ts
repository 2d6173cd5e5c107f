// The least that any server could do with the starters' frames: parse each, and acknowledge it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { STARTERS_NAMESPACE } from '@scansion/protocol';

const SCRIPT = `
  const http = require('node:http').createServer();
  const take = ({ lines = [] }, answer) => answer({ ok: true, lastSeq: lines.map(JSON.parse).at(-1)?.seq, refused: [] });
  require('socket.io')(http).of('${STARTERS_NAMESPACE}').on('connect', (one) => one.on('hello', take).on('frames', take));
  http.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + http.address().port));`;

export async function withBareServer<Result>(measure: (url: string, pid: number) => Promise<Result>): Promise<Result> {
  const server = spawn(process.execPath, ['-e', SCRIPT], { stdio: ['ignore', 'pipe', 'inherit'] });
  const [url] = await once(server.stdout, 'data');
  return measure(`${url}`.trim(), server.pid ?? 0).finally(() => server.kill());
}
