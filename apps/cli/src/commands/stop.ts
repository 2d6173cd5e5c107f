import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '@scansion/protocol';
import { call } from '../api.ts';
import { findObstacle, locateServer } from '../endpoint.ts';
import { SERVER_LOG } from '../home.ts';
import { findServer } from '../server-record.ts';
import { print } from '../terminal.ts';

const STOP_MS = 30_000;

export async function stop(): Promise<void> {
  const endpoint = locateServer();
  if (!endpoint) {
    const obstacle = findObstacle();
    if (obstacle) throw obstacle;
    return print('No server is running.');
  }
  const own = findServer();
  await call('POST', '/shutdown');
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
