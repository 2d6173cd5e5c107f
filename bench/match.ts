// The time of a placement with its explanation, from an empty pool to a full one, beside a plain scan of the queue.

import type { Host } from '@scansion/protocol';
import { formatSeconds } from '@scansion/protocol';
import { withJob } from '../packages/pool/src/match/fixtures.ts';
import { Matchmaker } from '../packages/pool/src/match/index.ts';
import { PlainScan } from './match-baseline.ts';
import { Workload } from './match-workload.ts';
import { median } from './statistics.ts';
import { measureStarts } from './submit.ts';

const FULL_POOL_DECISIONS = 500;
const REPORTS = 300;
/** The baseline is slow. It takes every turn up to this many pairs of a host and a job, and ever fewer beyond. */
const BASELINE_PAIRS = 400_000;

class Timings {
  readonly #times: number[] = [];

  add(ms: number): void {
    this.#times.push(ms);
  }

  get figures() {
    const sorted = this.#times.toSorted((a, b) => a - b);
    const p95Ms = sorted[Math.ceil(0.95 * sorted.length) - 1] ?? Number.NaN;
    return { count: sorted.length, medianMs: median(sorted), p95Ms };
  }
}

function timed<Result>(work: () => Result): [ms: number, result: Result] {
  const startMs = performance.now();
  const result = work();
  return [performance.now() - startMs, result];
}

const newPhase = () => ({ ours: new Timings(), baseline: new Timings() });

export function measureDecisions(hostCount: number, queueLength: number) {
  const workload = new Workload(20_031, hostCount);
  const [matchmaker, plain] = [new Matchmaker(), new PlainScan()];
  const hosts = new Map<string, Host>();
  const [filling, full, report, enqueue] = [newPhase(), newPhase(), newPhase(), new Timings()];
  const baselineEvery = Math.ceil((hostCount * queueLength) / BASELINE_PAIRS);
  let turn = 0;
  let position = 0;

  const setHost = (host: Host) => {
    hosts.set(host.name, host);
    plain.setHost(host);
    return timed(() => matchmaker.setHost(host))[0];
  };
  const submit = () => {
    const job = workload.job();
    plain.enqueue(job);
    enqueue.add(timed(() => matchmaker.enqueue(job, position++))[0]);
  };
  /** Looks for a job to start, and starts it. `spentMs` went into the change that led here. */
  const step = (phase: typeof full, isTimed: (placed: boolean) => boolean, spentMs = 0) => {
    const [nextMs, next] = timed(() => matchmaker.next(turn));
    const counts = isTimed(next !== undefined);
    if (counts && turn++ % baselineEvery === 0) {
      const [baselineMs, expected] = timed(() => plain.next());
      if (expected?.job !== next?.job) throw new Error('The matchmaker and the plain scan chose different jobs.');
      phase.baseline.add(baselineMs);
    }
    let totalMs = spentMs + nextMs;
    const host = hosts.get(next?.match.chosen ?? '');
    if (next && host) {
      plain.remove(next.job.id);
      totalMs += timed(() => matchmaker.remove(next.job.id))[0] + setHost(withJob(host, next.job));
      submit();
    }
    if (counts) phase.ours.add(totalMs);
    return next !== undefined;
  };
  const placeAll = (phase: typeof full) => {
    let count = 0;
    while (step(phase, (placed) => placed)) count++;
    return count;
  };

  for (let index = 0; index < hostCount; index++) setHost(workload.host(index));
  while (matchmaker.queueLength < queueLength) submit();
  placeAll(filling);
  for (let placed = 0, ends = 0; placed < FULL_POOL_DECISIONS && ends < 20 * FULL_POOL_DECISIONS; ends++) {
    const host = workload.pick([...hosts.values()]);
    setHost(workload.report({ ...host, jobs: host.jobs.slice(1) }));
    placed += placeAll(full);
  }
  for (let count = 0; count < REPORTS; count++) {
    const spentMs = setHost(workload.report(workload.pick([...hosts.values()])));
    if (step(report, (placed) => !placed, spentMs)) placeAll(full);
  }
  const figuresOf = ({ ours, baseline }: typeof full) => ({ ...ours.figures, baseline: baseline.figures });
  return { filling: figuresOf(filling), full: figuresOf(full), report: figuresOf(report), enqueue: enqueue.figures };
}

export async function match([hostsText = '1000', jobsText = '10000']: string[]) {
  const [hosts, queuedJobs] = [Number(hostsText), Number(jobsText)];
  if (![hosts, queuedJobs].every((count) => Number.isInteger(count) && count > 0)) {
    throw new Error('Give HOSTS and JOBS as whole numbers above 0.');
  }
  const phases = measureDecisions(hosts, queuedJobs);
  const { filling, full, report, enqueue } = phases;
  const start = await measureStarts();
  // The headline is the slower of the two kinds of decision.
  const { medianMs, p95Ms, baseline } = full.medianMs > filling.medianMs ? full : filling;
  const times = (of: typeof enqueue) => `${of.medianMs.toFixed(2)} ms (95%: ${of.p95Ms.toFixed(2)})`;
  const beside = (of: typeof full) => `${times(of)}, of ${of.count}; a plain scan ${times(of.baseline)}`;
  const lines = [
    `${hosts} hosts and ${queuedJobs} queued jobs, at the median. The plain scan neither ranks nor explains.`,
    `  a decision with its explanation, as the pool fills   ${beside(filling)}`,
    `  the same in a full pool, as jobs end                 ${beside(full)}`,
    `  a load report after which nothing can start          ${beside(report)}`,
    `  queueing a job                                       ${times(enqueue)}`,
    `From "submit" to a job's start on a real agent: ${formatSeconds(start.medianSeconds)} at the median, ` +
      `${formatSeconds(start.longestSeconds)} at most; from "run", ${formatSeconds(start.runSeconds)}`,
  ];
  return {
    figures: { hosts, queuedJobs, medianMs, p95Ms, baselineMedianMs: baseline.medianMs, ...phases, start },
    lines,
  };
}
