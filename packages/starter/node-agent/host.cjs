// The agent's part on the job's main thread: it starts the agent's own thread, and keeps it out of the job's way.
const fs = require('node:fs');
const { basename } = require('node:path');
const { Worker } = require('node:worker_threads');
const { mayNotReadAgent, withAgent } = require('./option.cjs');
const { precede } = require('./precede.cjs');
const { awaitDisconnection, createCells, IS_CONNECTED, IS_EXITING } = require('./shared.cjs');

/** Under these, one more thread would show in the job's output, files or debugger. */
const WATCHES_THREADS =
  /--(inspect|prof|cpu[-_]prof|heap[-_]prof|log|perf|trace[-_](gc|opt|deopt|event)|build-snap|experimental-test-coverage)/;

function canHostThread() {
  return (
    process.features.inspector &&
    !Reflect.has(process, 'permission') &&
    !process.env.NODE_DEBUG &&
    // The end of a profile would stop the coverage that the job may be counting.
    !process.env.NODE_V8_COVERAGE &&
    !String(Reflect.get(process, 'moduleLoadList')).includes('NativeModule inspector') &&
    !WATCHES_THREADS.test([process.env.NODE_OPTIONS, ...process.execArgv].join(' ')) &&
    // V8 ends the whole process if it cannot reserve a thread's address space.
    /^Max address space +unlimited/m.test(fs.readFileSync('/proc/self/limits', 'latin1'))
  );
}

/** Gives the option back to each child that is sure to be able to read the agent. */
function passToChildren() {
  const userId = process.geteuid?.();
  /** @param {{ args: string[], envPairs: string[], uid?: number }} child */
  const offer = ({ args, envPairs, uid }) => {
    const isOption = (/** @type {string} */ pair) => pair.startsWith('NODE_OPTIONS=');
    const own = envPairs.find(isOption)?.slice('NODE_OPTIONS='.length) ?? '';
    const isSameUser = (uid ?? userId) === userId && process.geteuid?.() === userId;
    const isInJob = envPairs.some((pair) => pair.startsWith('SCANSION_TDP='));
    if (!isSameUser || !isInJob || mayNotReadAgent(`${args.join(' ')} ${own}`) || !fs.existsSync(__filename)) return;
    const at = envPairs.findIndex(isOption);
    envPairs[at < 0 ? envPairs.length : at] = `NODE_OPTIONS=${withAgent(own, __dirname)}`;
  };
  precede(require('node:child_process').ChildProcess.prototype, 'spawn', offer);
}

/**
 * Node prints "Waiting for the debugger to disconnect" if it ends while the agent is connected. So each way out first
 * has the agent hand in what it has.
 * @type {(worker: Worker, cells: Int32Array) => void}
 */
function disconnectBeforeExit(worker, cells) {
  const disconnect = () => {
    if (Atomics.load(cells, IS_CONNECTED) === 0) return;
    worker.postMessage('finish');
    awaitDisconnection(cells);
  };
  const leave = () => {
    if (Atomics.exchange(cells, IS_EXITING, 1) === 0) disconnect();
  };
  process.on('exit', leave);
  precede(process, 'reallyExit', leave);
  precede(process, 'execve', disconnect);
  precede(process, '_kill', (/** @type {number} */ pid) => {
    if (pid <= 0 || Number(pid) === process.pid) disconnect();
  });
}

/** @type {(directory: string, cells: Int32Array) => void} */
function startThread(directory, cells) {
  const { nextTick } = process;
  // The constructor uses it to announce the thread to the job's listeners for 'worker'.
  process.nextTick = () => {};
  try {
    const worker = new Worker(`${__dirname}/agent.cjs`, {
      workerData: { path: `${directory}/js${process.pid}`, cells },
      // None of the job's options and preloads, and streams of its own: opening the job's would make them non-blocking.
      env: {},
      execArgv: [],
      stdout: true,
      stderr: true,
    });
    worker.on('error', () => {}).unref();
    disconnectBeforeExit(worker, cells);
  } finally {
    process.nextTick = nextTick;
  }
}

function hostAgent(/** @type {string} */ directory) {
  // A starter inside the job would take the agent's descriptors for its caller's, and hand them on.
  const isStarter = /^scansion(\.js)?$/.test(basename(process.argv[1] ?? ''));
  if (isStarter || ['electron', 'bun', 'deno'].some((runtime) => runtime in process.versions)) return;
  if (!canHostThread()) return;
  passToChildren();
  startThread(directory, createCells());
}

module.exports = { hostAgent };
