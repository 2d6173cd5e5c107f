// One try at one benchmark, in a process of its own, so that the agent stays quick to answer.
import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { unwrap } from '@scansion/protocol';
import type { AgentSocket } from '../link.ts';
import type { LoadMeter } from '../load/meter.ts';
import type { Outcome, RunnerMessage, Task } from './task.ts';

/** A result is thrown away if the owner's load was this far above its average meanwhile. */
const MOST_RISE = 0.2;
/** Shorter spans hold too few of the kernel's ticks to judge the load by. */
const LEAST_SPAN_MS = 250;
const ECHO = { forMs: 200, answerMs: 5000, leastBytes: 16 * 1024, mostBytes: 512 * 1024 };

export interface TrialOptions {
  script: string;
  usualLoad(): number;
  startMeter(): LoadMeter;
  socket(): AgentSocket | undefined;
}

/** Sends ever larger messages, so that a slow link is not held up for long, and takes the best rate. */
async function measureLink(socket: AgentSocket, signal: AbortSignal): Promise<Outcome> {
  const payload = randomBytes(ECHO.mostBytes);
  const endAt = performance.now() + ECHO.forMs;
  let score = 0;
  for (let bytes = ECHO.leastBytes; !signal.aborted; bytes = Math.min(ECHO.mostBytes, 2 * bytes)) {
    const sentAt = performance.now();
    unwrap<object>(await socket.timeout(ECHO.answerMs).emitWithAck('echo', payload.subarray(0, bytes)));
    score = Math.max(score, (1000 * bytes) / (performance.now() - sentAt));
    if (performance.now() > endAt) break;
  }
  return { score, note: null };
}

export function startRunner(script: string, task: Task, signal: AbortSignal) {
  const env = { ...process.env, SCANSION_TOKEN: undefined, SCANSION_TDP: undefined };
  const child = fork(script, { env, execArgv: [], cwd: '/', detached: true, stdio: 'ignore' });
  const gone = new Promise<void>((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));
  const turn = new Promise<void>((resolve) => child.once('message', () => resolve()));
  const outcome = new Promise<Outcome>((resolve) => {
    child.on('message', (message: RunnerMessage) => message !== 'turn' && resolve(message));
    void gone.then(() => resolve({ score: null, note: 'The process that runs it ended early.' }));
  });
  // Until Node has collected the child, its pid is no one else's.
  const end = () => void child.kill('SIGTERM');
  signal.addEventListener('abort', end);
  child.send(task, () => {});
  return { turn: Promise.race([turn, gone]), outcome, end, gone };
}

/** Undefined if it was aborted or disturbed, and so should be tried again. */
export async function tryBenchmark(task: Task, options: TrialOptions, signal: AbortSignal, onTurn: () => void) {
  const runner = startRunner(options.script, task, signal);
  try {
    await runner.turn;
    const socket = options.socket();
    if (signal.aborted || (task.kind === 'link' && !socket)) return undefined;
    onTurn();
    const usualLoad = options.usualLoad();
    let meter = options.startMeter();
    let span = delay(LEAST_SPAN_MS);
    const outcome = await (task.kind === 'link' && socket ? measureLink(socket, signal) : runner.outcome);
    // These make work for the kernel's threads and a local server, which looks like the owner's. Judge just after.
    if (task.kind === 'disk' || task.kind === 'link') [meter, span] = [options.startMeter(), delay(LEAST_SPAN_MS)];
    if (outcome.score === null) return signal.aborted ? undefined : outcome;
    await span;
    return signal.aborted || meter.measure().cpu > usualLoad + MOST_RISE ? undefined : outcome;
  } finally {
    runner.end();
    await runner.gone;
  }
}
