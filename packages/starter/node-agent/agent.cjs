// The agent's thread. It sleeps on a socket in the job's private directory, and answers each request, a line of JSON,
// with one profile. It runs none of its code on the job's threads, so it works while they are in a busy loop.
/// <reference lib="es2024.sharedmemory" />
const { rmSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:net');
const { parentPort, workerData } = require('node:worker_threads');
const { HAS_OWN_SESSION, IS_CONNECTED, IS_EXITING } = require('./shared.cjs');

const LONGEST_REQUEST_CHARS = 64 * 1024;

/** @type {{ path: string, cells: Int32Array }} */
const { path, cells } = workerData;
let finishEarly = () => {};
parentPort?.on('message', () => finishEarly());
void Promise.resolve(Atomics.waitAsync(cells, HAS_OWN_SESSION, 0).value).then(() => finishEarly());

/** @type {(line: string, socket: import('node:net').Socket) => Promise<void>} */
async function answer(line, socket) {
  if (Atomics.compareExchange(cells, IS_CONNECTED, 0, 1) !== 0) return void socket.destroy();
  try {
    if (Atomics.load(cells, IS_EXITING) === 1) return void socket.destroy();
    /** @type {Promise<void>} */
    const interrupted = new Promise((resolve) => {
      finishEarly = resolve;
      socket.on('close', () => resolve());
    });
    const { record } = require('./recording.cjs');
    const reply = JSON.stringify(await record(JSON.parse(line), cells, interrupted));
    // A socket's buffer may not hold it, and a process that is exiting cannot wait for the starter to read.
    writeFileSync(`${path}.json`, reply, { mode: 0o600 });
    socket.end();
  } catch {
    socket.destroy();
  } finally {
    Atomics.store(cells, IS_CONNECTED, 0);
    Atomics.notify(cells, IS_CONNECTED);
  }
}

// An earlier process with this pid may have left its socket.
rmSync(path, { force: true });
createServer((socket) => {
  let line = '';
  socket.on('error', () => socket.destroy());
  socket.setEncoding('utf8').on('data', (text) => {
    line += text;
    if (line.length > LONGEST_REQUEST_CHARS) socket.destroy();
    else if (line.endsWith('\n')) void answer(line, socket);
  });
}).listen({ path, exclusive: true });
