// A pipeline of unchanged programs. A stage is busy unless it waits on one of its pipes.

import { readDescriptor } from '@scansion/procfs';
import { FARM_FOCUS, LIMITS, type MetricValues, type Pattern, patternFocus } from '@scansion/protocol';
import type { Interval, Sweep, ValuesByFocus } from '../../monitor/meter.ts';
import { Poller } from '../../monitor/poller.ts';
import { Tally } from '../../monitor/tally.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import { sum } from '../../sum.ts';
import type { Driver, DriverKind } from '../driver.ts';
import { type Ends, findChains, findLinks, type Link } from './pipe-graph.ts';
import { type Sleep, StageWaits } from './stage-waits.ts';

/** A script's brief pipelines are not its pattern. */
const LEAST_AGE_SECONDS = 0.8;
/** Until then, a process may still be joining its pipes. */
const SETTLED_SECONDS = 2;
/** Looks between the samples, at no round interval, which could keep step with the job's own timers. */
const PEEK = { ms: 113, budget: 0.004 };
const NEGLIGIBLE_SHARE = 0.1;
const SHELLS = /^(a|ba|da|k|z)?sh$|^(time|timeout|env|nice)$/;

interface Stage extends Link<WatchedProcess> {
  name: string;
  tally: Tally;
  waits: StageWaits;
  /** Of the last sample. */
  asleepShare: number;
}

const cpuSecondsOf = ({ own, collected }: WatchedProcess) => own.cpuSeconds + collected.cpuSeconds;

function programOf(members: WatchedProcess[]): string {
  const lasting = members.filter(({ stat, ageSeconds }) => !SHELLS.test(stat.name) && ageSeconds >= LEAST_AGE_SECONDS);
  const [busiest = members[0]] = lasting.sort((a, b) => cpuSecondsOf(b) - cpuSecondsOf(a));
  // The rest of a title, such as that of `npm run`, is a part of the command.
  return busiest?.program.split(/\s/)[0]?.replace(/[^\w-]/g, '_') || 'stage';
}

/** A stage that was in the pipeline `before` keeps its name. */
function named(chain: Link<WatchedProcess>[], before: Stage[]): Stage[] {
  const links = chain.slice(0, LIMITS.stages);
  const earlier = links.map(({ members }) =>
    before.find((stage) => stage.members.some((one) => members.includes(one))),
  );
  const kept = earlier.map((stage, at) => (earlier.indexOf(stage) === at ? stage?.name : undefined));
  const taken = new Set([FARM_FOCUS, ...kept.flatMap((name) => (name ? patternFocus(name) : []))]);
  return links.map((link, at) => {
    const program = programOf(link.members);
    let name = kept[at] ?? program;
    for (let count = 2; !kept[at] && taken.has(patternFocus(name)); count++) name = `${program}-${count}`;
    taken.add(patternFocus(name));
    return { ...link, name, tally: new Tally(), waits: new StageWaits(link), asleepShare: 1 };
  });
}

/** What is not known of a stage's sleep is its work, if its input is full and its output is empty. */
function withNeighbours(sleeps: (Sleep | undefined)[], at: number): Sleep | undefined {
  const sleep = sleeps[at];
  const isFed = at === 0 || (sleeps[at - 1]?.output ?? 0) > 0.5;
  const isDrained = at === sleeps.length - 1 || (sleeps[at + 1]?.input ?? 0) > 0.5;
  if (!sleep?.unknown) return sleep;
  const { unknown, ...known } = sleep;
  if (isFed && isDrained) return { ...known, elsewhere: (known.elsewhere ?? 0) + unknown };
  // Else the stage before it has room to write, and the one after it is waiting too.
  const before = sleeps[at - 1];
  const isStarved = at > 0 && !before?.unknown && !before?.eitherEnd && isDrained;
  return isStarved ? { ...known, input: (known.input ?? 0) + unknown } : sleep;
}

function valuesOf(stage: Stage, sleep: Sleep | undefined, seconds: number): MetricValues {
  const { members, tally } = stage;
  for (const member of members) tally.count(member);
  const { 'memory.bytes': _theProgramsHaveIt, ...values }: MetricValues = tally.take(seconds);
  if (members.length === 0)
    return { 'cpu.cores': 0, 'farm.workers': 0, 'farm.busyWorkers': 0, 'farm.blockedWorkers': 0 };
  const total = (...metrics: (keyof typeof values)[]) => sum(metrics, (metric) => values[metric] ?? 0);
  const running = sum(members, ({ shares }) => shares.running ?? 0);
  const work = Math.min(1, running + total('cpu.waitingThreads', 'wait.io', 'wait.sync'));
  stage.asleepShare = 1 - work;
  const shareIn = (sight: keyof Sleep) => stage.asleepShare * ((sleep ?? { unknown: 1 })[sight] ?? 0);
  const isKnown = (...sights: (keyof Sleep)[]) => sum(sights, shareIn) <= NEGLIGIBLE_SHARE;
  return {
    ...values,
    'farm.workers': 1,
    ...(isKnown('unknown') && { 'farm.busyWorkers': work + shareIn('elsewhere') }),
    ...(isKnown('unknown', 'eitherEnd') && { 'farm.blockedWorkers': shareIn('output') }),
    'farm.bytesPerSecond': total('io.writeBytesPerSecond'),
  };
}

const isAlive = ({ members }: Stage) => members.length > 0;
const needsPeeks = ({ waits, asleepShare }: Stage) => waits.isMixed && asleepShare > NEGLIGIBLE_SHARE;

export const shellPipeline: DriverKind = () => new ShellPipeline();

/** A stage keeps its name and its place when others end. A last one left gives way to any other pipeline. */
class ShellPipeline implements Driver {
  #stages: Stage[] = [];
  /** Whether the stages were there for all of this sample. */
  #isWhole = false;
  readonly #ends = new WeakMap<WatchedProcess, Ends<WatchedProcess> & { isSettled: boolean }>();
  readonly #peeking = new Poller(PEEK.budget, () => this.#peek());

  get pattern(): Pattern | undefined {
    const stages = this.#stages.map(({ name }) => name);
    if (stages.length === 0) return undefined;
    const program = stages.join(' | ').slice(0, LIMITS.nameLength);
    return { kind: 'pipeline', program, stages };
  }

  look(sweep: Sweep, isOutranked: boolean): void {
    // Pipes may feed any other pattern.
    const processes = isOutranked ? [] : sweep.alive;
    const all =
      processes.length > 1 || this.#stages.length > 0 ? processes.map((watched) => this.#endsOf(watched)) : [];
    const ends = all.filter(({ input, output }) => input ?? output);
    const pipes = new Set(this.#stages.map(({ output }) => output));
    const links = findLinks(ends, pipes);
    for (const stage of this.#stages) stage.members = links.get(stage.key)?.members ?? [];
    const chains = findChains(ends.filter(({ member }) => member.ageSeconds >= LEAST_AGE_SECONDS));
    const weight = (chain: Link<WatchedProcess>[]) => sum(chain, ({ members }) => sum(members, cpuSecondsOf));
    const isOurs = ({ output }: Link<WatchedProcess>) => output !== undefined && pipes.has(output);
    const isLonger = (chain: Link<WatchedProcess>[]) => chain.length > this.#stages.length && chain.some(isOurs);
    const left = this.#stages.filter(isAlive).length;
    const [heaviest] = chains.sort((a, b) => weight(b) - weight(a));
    const next = left < 2 ? heaviest : this.#stages.length < LIMITS.stages && chains.find(isLonger);
    if (next || left === 0) {
      this.#stages = named(next || [], this.#stages);
      this.#isWhole = false;
    }
    for (const { members, tally, waits } of this.#stages) {
      for (const { ownGain } of members) tally.use(ownGain);
      waits.look(members);
    }
    if (this.#stages.some(needsPeeks)) this.#peeking.start(PEEK.ms);
  }

  take({ seconds }: Interval): ValuesByFocus {
    const sleeps = this.#stages.map(({ waits }) => waits.take());
    const alive = this.#stages.filter(isAlive);
    const ofAlive = sleeps.filter((_, at) => this.#stages[at]?.members.length);
    const measured = this.#stages.map((stage) => ({
      stage,
      values: valuesOf(stage, withNeighbours(ofAlive, alive.indexOf(stage)), seconds),
    }));
    const whole = this.#isWhole ? measured : [];
    this.#isWhole = true;
    return whole.map(({ stage, values }) => [patternFocus(stage.name), values]);
  }

  #peek(): number | undefined {
    const mixed = this.#stages.filter(needsPeeks);
    for (const { waits, members } of mixed) waits.look(members);
    return mixed.length > 0 ? PEEK.ms : undefined;
  }

  #endsOf(member: WatchedProcess): Ends<WatchedProcess> {
    const known = this.#ends.get(member);
    if (known && (known.isSettled || member.restedSweeps > 0)) return known;
    const [input, output] = [0, 1].map((fd) => readDescriptor(member.stat.pid, fd)?.match(/^pipe:.*/)?.[0]);
    const ends = { member, input, output, isSettled: member.ageSeconds >= SETTLED_SECONDS };
    this.#ends.set(member, ends);
    return ends;
  }
}
