// The memory that the agent shares with the job's threads, as 32-bit cells.
const { getEnvironmentData, setEnvironmentData, threadId: ownThreadId } = require('node:worker_threads');
const { precede } = require('./precede.cjs');

const KEY = 'scansion:node-agent';
const [IS_CONNECTED, IS_EXITING, HAS_OWN_SESSION, FIRST_THREAD] = [0, 1, 2, 3];
/** Each worker has two cells: Node's id for it, and the kernel's. Later workers take the places of earlier ones. */
const THREADS = 512;
const LONGEST_WAIT_MS = 1000;

/** The inspector still serves the agent during this wait. */
function awaitDisconnection(/** @type {Int32Array} */ cells) {
  Atomics.wait(cells, IS_CONNECTED, 1, LONGEST_WAIT_MS);
}

/** The end of a profile stops the coverage that any other session counts. So the agent gives way to the job's own. */
function watchForSessions(/** @type {Int32Array} */ cells) {
  const { prototype } = require('node:inspector').Session;
  for (const name of ['connect', 'connectToMainThread']) {
    precede(prototype, name, () => {
      Atomics.store(cells, HAS_OWN_SESSION, 1);
      Atomics.notify(cells, HAS_OWN_SESSION);
      awaitDisconnection(cells);
    });
  }
}

/** Each worker that starts from now on finds them. */
function createCells() {
  const cells = new Int32Array(new SharedArrayBuffer(4 * (FIRST_THREAD + 2 * THREADS)));
  setEnvironmentData(KEY, cells);
  watchForSessions(cells);
  return cells;
}

/** @type {(threadId: number) => number} */
const placeOf = (threadId) => FIRST_THREAD + 2 * (threadId % THREADS);

/** Tells the agent which of the kernel's threads this worker is. */
function noteWorker(/** @type {number} */ kernelId) {
  const cells = getEnvironmentData(KEY);
  if (!(cells instanceof Int32Array)) return;
  watchForSessions(cells);
  cells.set([ownThreadId, kernelId], placeOf(ownThreadId));
}

/** @type {(cells: Int32Array, threadId: number) => number | undefined} */
function kernelIdOf(cells, threadId) {
  if (threadId === 0) return process.pid;
  return cells[placeOf(threadId)] === threadId ? cells[placeOf(threadId) + 1] : undefined;
}

module.exports = { IS_CONNECTED, IS_EXITING, HAS_OWN_SESSION, awaitDisconnection, createCells, kernelIdOf, noteWorker };
