// What a thread can be doing, folded into the few states that have one colour on every screen.
import { BLOCK_CAUSES, METRICS, type Metric, type ProcessRow } from '@scansion/protocol';
import type { ColourName } from './palette.ts';

type Doing = ProcessRow['doing'];

const STATE_LABELS = {
  running: 'Running',
  waiting: 'Waiting for a core',
  io: 'I/O',
  sync: 'Synchronisation',
  idle: 'Idle',
  other: 'Stopped or unknown',
};
type ThreadState = keyof typeof STATE_LABELS;

const STATE_MEANINGS: Record<ThreadState, string> = {
  running: 'On a core.',
  waiting: 'Ready to run, with no core free.',
  io: 'Waiting for a disk or the network.',
  sync: 'Waiting on a lock or a pipe.',
  idle: 'Asleep on a timer, or waiting for a child.',
  other: 'Stopped, or blocked for a cause that was not seen.',
};

const STATE_OF: Record<Doing, ThreadState> = {
  running: 'running',
  waiting: 'waiting',
  disk: 'io',
  network: 'io',
  pipeRead: 'sync',
  pipeWrite: 'sync',
  lock: 'sync',
  timer: 'idle',
  child: 'idle',
  stopped: 'other',
  unknown: 'other',
};

function metricOf(doing: Doing): Metric {
  if (doing === 'running') return 'cpu.cores';
  return doing === 'waiting' ? 'cpu.waitingThreads' : `blocked.${doing}`;
}

export function describeDoing(doing: Doing): { label: string; colour: ColourName } {
  return { label: METRICS[metricOf(doing)].label, colour: `state-${STATE_OF[doing]}` };
}

const ALL_DOINGS: Doing[] = ['running', 'waiting', ...BLOCK_CAUSES];

export const THREAD_STATES = (Object.keys(STATE_LABELS) as ThreadState[]).map((state) => ({
  label: STATE_LABELS[state],
  meaning: STATE_MEANINGS[state],
  colour: `state-${state}` as const,
  metrics: ALL_DOINGS.filter((doing) => STATE_OF[doing] === state).map(metricOf),
}));
