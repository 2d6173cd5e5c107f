// A worker thread: chunks in, results out. It is JavaScript so that Node can start it from the source as well.
import { parentPort, workerData } from 'node:worker_threads';
import { findUncloneable, realm, takeNotes, transferList } from './realm.js';

/** @type {{ position: Int32Array }} */
const { position } = workerData;
const port = /** @type {import('node:worker_threads').MessagePort} */ (parentPort);
realm.inWorker = true;

/** @type {((item: unknown) => unknown) | undefined} */
let task;
let assigned = { moduleUrl: '', exportName: '' };

async function load() {
  const { moduleUrl, exportName } = assigned;
  const module = await import(moduleUrl);
  // Node cannot always find the names that a CommonJS module exports.
  const found = module[exportName] ?? module.default?.[exportName];
  if (typeof found !== 'function') throw new TypeError(`${moduleUrl} exports no function named "${exportName}".`);
  return found;
}

/** @param {number} at @param {unknown} cause */
function fail(at, cause) {
  // Cloning drops an error's own fields, such as `code`, and the name of its class.
  const own = cause instanceof Error ? [...Object.entries(cause), ['name', cause.name]] : [];
  const fields = Object.fromEntries(own.filter(([, value]) => /^(string|number|boolean)$/.test(typeof value)));
  try {
    port.postMessage({ failedAt: at, cause: cause instanceof DOMException ? new Error(cause.message) : cause, fields });
  } catch {
    const message = cause instanceof Error ? cause.message : 'The task threw a value that cannot be cloned.';
    port.postMessage({ failedAt: at, cause: new Error(message), fields });
  }
}

/** @param {unknown[]} items */
async function work(items) {
  const run = task ?? (await load());
  task = run;
  const values = [];
  let taskSeconds = 0;
  let taskSquares = 0;
  let beforeMs = performance.now();
  for (const item of items) {
    // If this thread dies, the master reads here which item it held.
    position[0] = values.length;
    const result = run(item);
    values.push(typeof result?.then === 'function' ? await result : result);
    const afterMs = performance.now();
    const seconds = (afterMs - beforeMs) / 1000;
    taskSeconds += seconds;
    taskSquares += seconds * seconds;
    beforeMs = afterMs;
  }
  try {
    port.postMessage({ values, taskSeconds, taskSquares, notes: takeNotes() }, transferList(values));
  } catch (error) {
    const reason = error instanceof Error ? error.message : error;
    fail(findUncloneable(values), new Error(`Its result cannot be sent from the thread. ${reason}`));
  }
}

port.on('message', (/** @type {unknown[] | typeof assigned | null} */ message) => {
  if (message === null) process.exit(0);
  if (!Array.isArray(message)) {
    [assigned, task] = [message, undefined];
    return;
  }
  // A task that waits on nothing that can happen now ends the thread, which is an error and not a hang.
  port.unref();
  work(message)
    .catch((cause) => fail(position[0] ?? 0, cause))
    .finally(() => port.ref());
});
port.on('messageerror', (cause) => fail(0, cause));
