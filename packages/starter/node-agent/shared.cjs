// The memory that the agent shares with the job's threads, as 32-bit cells.
const { getEnvironmentData, setEnvironmentData, threadId: ownThreadId } = require('node:worker_threads');

const KEY = 'scansion:node-agent';
const [IS_CONNECTED, IS_EXITING, FIRST_THREAD] = [0, 1, 2];
/** Each worker has two cells: Node's id for it, and the kernel's. Later workers take the places of earlier ones. */
const THREADS = 512;

/** Each worker that starts from now on finds them. */
function createCells() {
  const cells = new Int32Array(new SharedArrayBuffer(4 * (FIRST_THREAD + 2 * THREADS)));
  setEnvironmentData(KEY, cells);
  return cells;
}

/** @type {(threadId: number) => number} */
const placeOf = (threadId) => FIRST_THREAD + 2 * (threadId % THREADS);

/** Tells the agent which of the kernel's threads this worker is. */
function noteWorker(/** @type {number} */ kernelId) {
  const cells = getEnvironmentData(KEY);
  if (cells instanceof Int32Array) cells.set([ownThreadId, kernelId], placeOf(ownThreadId));
}

/** @type {(cells: Int32Array, threadId: number) => number | undefined} */
function kernelIdOf(cells, threadId) {
  if (threadId === 0) return process.pid;
  return cells[placeOf(threadId)] === threadId ? cells[placeOf(threadId) + 1] : undefined;
}

module.exports = { IS_CONNECTED, IS_EXITING, createCells, kernelIdOf, noteWorker };
