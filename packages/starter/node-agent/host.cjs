// The agent's part on the job's main thread: it starts the agent's own thread, and keeps it out of the job's way.
const fs = require('node:fs');
const { basename } = require('node:path');
const { Worker } = require('node:worker_threads');
const { mayNotReadAgent, withAgent } = require('./option.cjs');
const { createCells, IS_CONNECTED, IS_EXITING } = require('./shared.cjs');

const LONGEST_EXIT_WAIT_MS = 1000;
/** Under these, one more thread would show in the job's output, files or debugger. */
const WATCHES_THREADS = /--(inspect|prof|cpu[-_]prof|heap[-_]prof|log|perf|trace[-_](gc|opt|deopt|event)|build-snap)/;

function canHostThread() {
  return (
    process.features.inspector &&
    !('permission' in process) &&
    !process.env.NODE_DEBUG &&
    !WATCHES_THREADS.test([process.env.NODE_OPTIONS, ...process.execArgv].join(' ')) &&
    // V8 ends the whole process if it cannot reserve a thread's address space.
    /^Max address space +unlimited/m.test(fs.readFileSync('/proc/self/limits', 'latin1'))
  );
}

/**
 * Calls `before` ahead of each call of a method. A fault in it never reaches the caller.
 * @type {(owner: object, name: string, before: (first: never) => void) => void}
 */
function precede(owner, name, before) {
  const original = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  /** @type {ProxyHandler<() => unknown>} */
  const handler = {
    apply(target, self, args) {
      try {
        before(/** @type {never} */ (args[0]));
      } catch {}
      return Reflect.apply(target, self, args);
    },
  };
  Reflect.set(owner, name, new Proxy(original, handler));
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
 * has the agent hand in what it has. The inspector still serves it during the wait.
 * @type {(worker: Worker, cells: Int32Array) => void}
 */
function disconnectBeforeExit(worker, cells) {
  const disconnect = () => {
    if (Atomics.load(cells, IS_CONNECTED) === 0) return;
    worker.postMessage('finish');
    Atomics.wait(cells, IS_CONNECTED, 1, LONGEST_EXIT_WAIT_MS);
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

function startThread(/** @type {string} */ directory) {
  const cells = createCells();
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
  startThread(directory);
}

module.exports = { hostAgent };
