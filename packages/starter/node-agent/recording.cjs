// Samples the job's JavaScript threads for a while, and counts what that cost.
const { readdirSync, readFileSync } = require('node:fs');
const { threadId: ownThreadId } = require('node:worker_threads');
const { connect } = require('./inspector.cjs');
const { kernelIdOf, HAS_OWN_SESSION } = require('./shared.cjs');

const MOST_THREADS = 16;
/** A thread in a system call or in native code answers only when it returns. */
const ANSWER_MS = 3000;
const ANSWER_AT_EXIT_MS = 250;

/** @typedef {import('node:inspector').Profiler.Profile} V8Profile */
/**
 * @typedef {object} Request
 * @property {number} seconds
 * @property {number} hertz
 * @property {number} recompileBytes A thread with a smaller heap has its code compiled afresh.
 */
/** @typedef {{ costSeconds: number, started: Promise<number>, stop(): Promise<object | undefined> }} Sampling */

/** @type {(task: number | string | undefined) => string} */
const folderOf = (task) => (task === 'self' ? '/proc/thread-self' : `/proc/self/task/${task}`);

/** @type {(task: number | string | undefined, file: string) => string} */
function readTask(task, file) {
  try {
    return readFileSync(`${folderOf(task)}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

/** NaN for a thread that is unknown or gone. */
const cpuSecondsOf = (/** @type {number | string | undefined} */ task) =>
  Number.parseInt(readTask(task, 'schedstat'), 10) / 1e9;

/** V8 starts a thread to drive each profile. */
function samplersCpuSeconds() {
  const samplers = readdirSync('/proc/self/task').filter((task) => readTask(task, 'comm').startsWith('v8:ProfEvnt'));
  return samplers.reduce((seconds, task) => seconds + (cpuSecondsOf(task) || 0), 0);
}

/** @type {(ms: number) => Promise<void>} */
const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms).unref());

/** @type {(profile: V8Profile) => [parent: number, name: string, url: string, line: number, samples: number][]} */
function flatten({ nodes }) {
  const parents = new Map(nodes.flatMap(({ children = [] }, index) => children.map((id) => [id, index])));
  return nodes.map(({ id, callFrame: { functionName, url, lineNumber }, hitCount = 0 }) => [
    parents.get(id) ?? -1,
    functionName.slice(0, 200),
    url.slice(-200),
    lineNumber + 1,
    hitCount,
  ]);
}

/**
 * The profile of one thread. Commands run on that thread, so the CPU time that it spends on them is a cost.
 * @type {(target: import('./inspector.cjs').Target, request: Request, cells: Int32Array) => Sampling}
 */
function sample({ threadId, call }, { hertz, recompileBytes }, cells) {
  const cpuSeconds = () => cpuSecondsOf(kernelIdOf(cells, threadId));
  const command = async (/** @type {string[]} */ ...methods) => {
    const [beforeSeconds, beforeMs] = [cpuSeconds(), performance.now()];
    const result = (await Promise.all(methods.map((method) => call(method)))).at(-1);
    if (result) sampling.costSeconds += cpuSeconds() - beforeSeconds || (performance.now() - beforeMs) / 1000;
    return result;
  };
  void call('Profiler.enable');
  void call('Profiler.setSamplingInterval', { interval: Math.round(1e6 / hertz) });
  let isRecompiled = false;
  /**
   * V8's profiler cannot see a loop that was optimised in mid-run before the profile began, and blames its caller.
   * Turning coverage on and off drops the optimised code, and the profiler then sees it being made again.
   */
  const recompile = async () => {
    const heap = /** @type {{ usedSize: number } | undefined} */ (await call('Runtime.getHeapUsage'));
    if (!heap || heap.usedSize > recompileBytes) return;
    isRecompiled = Boolean(await command('Profiler.startPreciseCoverage', 'Profiler.stopPreciseCoverage'));
  };
  const started = command('Profiler.start').then(recompile).then(cpuSeconds);
  const stop = async () => {
    const startSeconds = await started;
    const usedSeconds = cpuSeconds() - startSeconds;
    const result = /** @type {{ profile: V8Profile } | undefined} */ (await command('Profiler.stop'));
    return result && { cpuSeconds: usedSeconds, isRecompiled, nodes: flatten(result.profile) };
  };
  const sampling = { costSeconds: 0, started, stop };
  return sampling;
}

/**
 * `interrupted` settles when the process is about to exit or opens a session, or the starter has gone.
 * @type {(request: Request, cells: Int32Array, interrupted: Promise<void>) => Promise<object>}
 */
async function record(request, cells, interrupted) {
  const { seconds } = request;
  const hasOwnSession = () => Atomics.load(cells, HAS_OWN_SESSION) === 1;
  if (hasOwnSession()) return { outcome: 'own-session' };
  const ownSeconds = cpuSecondsOf('self');
  /** @type {Sampling[]} */
  const samplings = [];
  let [wanted, isOver] = [0, false];
  const connection = connect((target) => {
    if (isOver || target.threadId === ownThreadId) return;
    if (++wanted <= MOST_THREADS) samplings.push(sample(target, request, cells));
  });
  /** @type {(awaited: Promise<unknown>, ms: number) => Promise<boolean>} */
  const comesWithin = (awaited, ms) =>
    Promise.race([awaited.then(() => true), Promise.race([interrupted, delay(ms)]).then(() => false)]);
  try {
    if (!(await comesWithin(connection.attached, ANSWER_MS))) return { outcome: 'no-answer' };
    await comesWithin(Promise.all(samplings.map(({ started }) => started)), ANSWER_MS);
    const before = process.cpuUsage();
    const isCut = await Promise.race([interrupted.then(() => true), delay(seconds * 1000)]);
    const { user, system } = process.cpuUsage(before);
    isOver = true;
    const samplersSeconds = samplersCpuSeconds();
    const tooLate = Promise.race([delay(ANSWER_MS), interrupted.then(() => delay(ANSWER_AT_EXIT_MS))]);
    const threads = (await Promise.all(samplings.map(({ stop }) => Promise.race([stop(), tooLate])))).filter(Boolean);
    const agentSeconds = samplersSeconds + (cpuSecondsOf('self') - ownSeconds || 0);
    return {
      outcome: hasOwnSession() ? 'own-session' : isCut ? 'cut' : 'whole',
      threads,
      missedThreads: wanted - threads.length,
      cpuSeconds: (user + system) / 1e6 - samplersSeconds,
      costSeconds: samplings.reduce((total, { costSeconds }) => total + costSeconds, agentSeconds),
    };
  } finally {
    await connection.disconnect();
  }
}

module.exports = { record };
