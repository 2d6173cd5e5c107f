// What became of the core-seconds that one starter's part of a job was given, and of several starters' together.
import {
  type Account,
  type ByClass,
  byClass,
  CLASS_EVIDENCE,
  CORE_CLASSES,
  type Evidence,
  type Metric,
  type MetricValues,
  type Step,
  splitCores,
} from '@scansion/protocol';
import type { Observation } from '../inputs.ts';
import { type Reading, secondsOf } from '../reading.ts';
import { describeValues } from '../search/nodes.ts';
import { sum } from '../sum.ts';
import { addStretch, lengthOf, type Steps, type Stretch, settled, useOf } from './steps.ts';

const EVIDENCE = [...new Set(Object.values(CLASS_EVIDENCE).flat())];
/** Where starters share a host's cores, each sees the others' work as one of these. */
const SEEN_TWICE = ['idle', 'starved', 'blocked'] as const;

/** It is replaced with each sample, and never changed. */
export interface Spending extends Steps {
  host: string;
  hostCores: number;
  /** By metric, its sum over time. */
  totals: MetricValues;
}

export const NO_SPENDING: Spending = { steps: [], pending: null, host: '', hostCores: 0, totals: {} };

function stretchOf(
  spending: Spending,
  reading: Reading,
  { leadProcess: lead, pattern, name = '' }: Observation,
): Stretch {
  const { values, fromSeconds, toSeconds } = reading;
  const [cores, seconds] = [splitCores(values), secondsOf(reading)];
  const farm = values['farm.generation'] === undefined ? undefined : pattern?.program;
  const own = lead ?? { name, program: name };
  const named =
    farm && farm !== own.program && farm !== own.name ? { name: `${farm}: ${own.name}`, program: farm } : own;
  const isOneLongTask = (values['farm.busyWorkers'] ?? 0) <= 1.5 && (values['farm.tasksStarted'] ?? 0) < 2;
  // A job's last sample has no process left to name.
  const before = values['processes.count'] ? undefined : (spending.pending ?? spending.steps.at(-1));
  return {
    key: before?.key ?? (farm && !isOneLongTask ? farm : own.name),
    use:
      before?.use ??
      useOf(Math.max(values['cpu.cores'] ?? 0, (values['gpu.cards'] ?? 0) - (values['gpu.idleCards'] ?? 0))),
    fromSeconds: Math.max(0, fromSeconds),
    toSeconds,
    spent: byClass((each) => cores[each] * seconds),
    peakMemoryBytes: values['memory.bytes'] ?? null,
    names: [{ ...named, seconds }],
  };
}

/** Time in which the job was paused is none of its own. */
export function spend(spending: Spending, reading: Reading, frame: Observation): Spending {
  const { values } = reading;
  if (values['job.paused']) return spending;
  const totals = { ...spending.totals };
  for (const metric of EVIDENCE)
    if (values[metric]) totals[metric] = (totals[metric] ?? 0) + values[metric] * secondsOf(reading);
  const { steps, pending } = addStretch(spending, stretchOf(spending, reading, frame));
  return { steps, pending, host: frame.host, hostCores: values['host.cores'] ?? spending.hostCores, totals };
}

function accountOf(spent: ByClass): Account {
  const coreSeconds = sum(CORE_CLASSES, (name) => spent[name]);
  return {
    coreSeconds,
    shares: byClass((name) => (coreSeconds > 0 ? spent[name] / coreSeconds : Number(name === 'unknown'))),
  };
}

export function accountOver(readings: readonly Reading[]): Account {
  const splits = readings.map((reading) => ({ cores: splitCores(reading.values), seconds: secondsOf(reading) }));
  return accountOf(byClass((name) => sum(splits, ({ cores, seconds }) => cores[name] * seconds)));
}

/** The part of each stretch that lies between these times. */
function spentBetween(parts: readonly Spending[], fromSeconds: number, toSeconds: number): ByClass {
  const all = byClass(() => 0);
  for (const host of new Set(parts.map((spending) => spending.host))) {
    const here = parts.filter((spending) => spending.host === host);
    const stretches = here.flatMap(settled);
    const overlapOf = (each: Stretch) =>
      Math.max(0, Math.min(toSeconds, each.toSeconds) - Math.max(fromSeconds, each.fromSeconds));
    const spent = byClass((name) =>
      sum(stretches, (each) => (each.spent[name] * overlapOf(each)) / (lengthOf(each) || 1)),
    );
    const seconds =
      Math.min(toSeconds, Math.max(...stretches.map((each) => each.toSeconds))) -
      Math.max(fromSeconds, Math.min(...stretches.map((each) => each.fromSeconds)));
    let excess =
      here.length > 1 ? sum(CORE_CLASSES, (name) => spent[name]) - (here[0]?.hostCores || Infinity) * seconds : 0;
    for (const name of SEEN_TWICE) {
      const taken = Math.max(0, Math.min(excess, spent[name])) || 0;
      spent[name] -= taken;
      excess -= taken;
    }
    for (const name of CORE_CLASSES) all[name] += spent[name];
  }
  return all;
}

export const wholeAccountOf = (parts: readonly Spending[]): Account => accountOf(spentBetween(parts, 0, Infinity));

/** The steps are those of the starter that ran longest, and each has what all the starters spent in its time. */
export function stepsOf(parts: readonly Spending[]): (Step & Pick<Stretch, 'use'>)[] {
  const [longest = []] = parts.map(settled).sort((a, b) => sum(b, lengthOf) - sum(a, lengthOf));
  return longest.map(({ names: [first], use, fromSeconds, toSeconds, peakMemoryBytes }) => ({
    name: first?.name ?? '',
    program: first?.program ?? '',
    use,
    fromSeconds,
    toSeconds,
    account: accountOf(spentBetween(parts, fromSeconds, toSeconds)),
    peakMemoryBytes,
  }));
}

export function evidenceOf(parts: readonly Spending[]): Evidence[] {
  const seconds = Math.max(0, ...parts.map((spending) => sum(settled(spending), lengthOf)));
  const meanOf = (metric: Metric) => sum(parts, ({ totals }) => totals[metric] ?? 0) / seconds;
  return describeValues(
    Object.fromEntries(EVIDENCE.flatMap((metric) => (meanOf(metric) > 0 ? [[metric, meanOf(metric)]] : []))),
  );
}
