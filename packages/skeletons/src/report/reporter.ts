// Tells Scansion of a running skeleton: its pattern, its knobs and its counters.
import { randomUUID } from 'node:crypto';
import { LaneLog } from '@scansion/protocol';
import type { Work } from '@scansion/protocol/schemas';
import type { Budget } from '../engine/budget.ts';
import type { Stage } from '../engine/stage.ts';
import type { Dial } from './dial.ts';
import { type Link, theLink } from './link.ts';

const REPORT_MS = 200;
const LONGEST_NAME_CHARS = 200;
const LARGEST_CHUNK = 65_536;

interface Skeleton {
  kind: 'farm' | 'pipeline' | 'divide-and-conquer';
  name: string | undefined;
  stages: Stage[];
  total: number | undefined;
  dials: Dial[];
  budget: Budget;
}

function nameOf({ kind, name, stages }: Skeleton): string {
  const task = kind === 'pipeline' ? undefined : stages[0]?.plan.task;
  const taskName = typeof task === 'function' ? task.name : task?.exportName.replace(/^default$/, '');
  return String(name || taskName || kind).slice(0, LONGEST_NAME_CHARS);
}

function dialsOf(stage: Stage, kind: Skeleton['kind']): Dial[] {
  const { plan, settings } = stage;
  const dial = (name: string, setting: 'workers' | 'chunk', min: number, max: number): Dial => ({
    name,
    min,
    max,
    value: () => (setting === 'workers' ? stage.workers : settings.chunk),
    requested: () => settings[setting],
    request: (value) => stage.change(setting, value),
  });
  const workers = dial(plan.stage ? `replicas.${plan.stage}` : 'workers', 'workers', 1, plan.maxWorkers);
  if (kind !== 'farm' || typeof plan.task === 'function') return [workers];
  return [workers, dial('chunk', 'chunk', 0, Math.max(plan.chunk, LARGEST_CHUNK))];
}

function budgetDials({ budget, stages }: Skeleton): Dial[] {
  if (budget.limit === Infinity) return [];
  const max = Math.max(budget.limit, ...stages.map(({ plan }) => plan.maxWorkers));
  const value = () => Math.max(budget.limit, budget.busyWorkers);
  return [{ name: 'workers', min: 1, max, value, requested: () => budget.limit, request: (to) => budget.change(to) }];
}

function workOf(stage: Stage, total: number | undefined): Omit<Work, 'run'> {
  const atSeconds = stage.meter.advance();
  const { messages, messageSeconds, bytes, ...counters } = stage.meter.totals;
  return {
    atSeconds,
    workers: stage.workers,
    queued: stage.queued,
    total: total === undefined ? undefined : Math.max(total, counters.started),
    ...counters,
    spans: stage.meter.lanes?.take(atSeconds),
    ...((typeof stage.plan.task !== 'function' || stage.plan.weigh) && { messages, messageSeconds }),
    ...(bytes > 0 && { bytes }),
  };
}

/** Copying results and reading the input happen outside our handlers, so all of this thread's time counts. */
const activeSeconds = () => (performance.now() - performance.nodeTiming.idleTime) / 1000;

/** Returns the function that ends it. */
function show(skeleton: Skeleton, link: Link): () => void {
  const { kind, stages, total } = skeleton;
  const run = randomUUID();
  const dials = [...budgetDials(skeleton), ...stages.flatMap((stage) => dialsOf(stage, kind)), ...skeleton.dials];
  for (const { plan, meter } of stages) if (!plan.stage) meter.lanes = new LaneLog();
  const firstActiveSeconds = activeSeconds();
  let masterSeconds = 0;
  const putWork = (done?: true) => {
    masterSeconds = Math.max(masterSeconds, activeSeconds() - firstActiveSeconds);
    for (const stage of stages) {
      const work = { run, ...workOf(stage, total), done };
      if (stage.plan.stage) link.put(`work.stage.${stage.plan.stage}`, work);
      else link.put('work.farm', { ...work, masterSeconds });
    }
  };

  const names = kind === 'pipeline' ? stages.map(({ plan }) => plan.stage) : undefined;
  link.put('pattern', { kind, program: nameOf(skeleton), stages: names });
  for (const dial of dials) link.offer(dial);
  putWork();
  const timer = setInterval(() => {
    link.refreshKnobs();
    putWork();
  }, REPORT_MS).unref();
  return () => {
    clearInterval(timer);
    putWork(true);
    for (const dial of dials) link.withdraw(dial);
  };
}

/** A job has one pattern at a time, so of the skeletons that run at once, the oldest is the one shown. */
const running = new Set<Skeleton>();
let shown: { skeleton: Skeleton; end(): void } | undefined;

export function report(skeleton: Skeleton, stopped: AbortSignal): void {
  const link = theLink();
  if (!link || stopped.aborted) return;
  const showOldest = () => {
    const [oldest] = running;
    if (oldest === shown?.skeleton) return;
    shown?.end();
    shown = oldest && { skeleton: oldest, end: show(oldest, link) };
  };
  running.add(skeleton);
  showOldest();
  stopped.addEventListener('abort', () => {
    running.delete(skeleton);
    showOldest();
  });
}
