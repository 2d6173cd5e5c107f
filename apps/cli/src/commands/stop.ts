import { setTimeout as delay } from 'node:timers/promises';
import { call } from '@scansion/client/api';
import { findObstacle, locateServer } from '@scansion/client/endpoint';
import { SERVER_LOG } from '@scansion/client/home';
import { findServer } from '@scansion/client/server-record';
import { print } from '@scansion/client/terminal';
import { Refusal } from '@scansion/protocol';

const STOP_MS = 30_000;

export async function stop(): Promise<void> {
  const endpoint = locateServer();
  if (!endpoint) {
    const obstacle = findObstacle();
    if (obstacle) throw obstacle;
    return print('No server is running.');
  }
  const own = findServer();
  await call('POST', ['shutdown']);
  // The next `serve` needs the store, which is let go last.
  const giveUpAt = performance.now() + STOP_MS;
  while (own?.url === endpoint.url && findServer()?.pid === own.pid) {
    if (performance.now() > giveUpAt) {
      throw new Refusal('timeout', `The server, process ${own.pid}, is still closing. See ${SERVER_LOG}.`);
    }
    await delay(20);
  }
  print(`Stopped the server at ${endpoint.url}.`);
}
