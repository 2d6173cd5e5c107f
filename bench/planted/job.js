// job.js MODE: a Node program with one known fault, or none. End it with a signal.
import { once } from 'node:events';
import { openSync, writeSync } from 'node:fs';
import { createServer, get } from 'node:http';

/** Makes garbage too, so that the runtime's helper threads have work. */
function sortRecords() {
  const records = Array.from({ length: 50_000 }, (_, id) => ({ id, key: Math.random() }));
  return records.sort((a, b) => a.key - b.key);
}

async function fetchOneByOne() {
  const server = createServer((_request, response) => setTimeout(() => response.end('page'), 40));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  for (;;) {
    const [response] = await once(get({ host: '127.0.0.1', port }), 'response');
    await once(response.resume(), 'end');
  }
}

const [mode] = process.argv.slice(2);
if (mode === 'compute') for (;;) sortRecords();
if (mode === 'fetch') await fetchOneByOne();
if (mode === 'log') for (const fd = openSync('log', 'w'); ; ) writeSync(fd, 'tick\n', 0);
