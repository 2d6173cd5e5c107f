// A pipeline of unchanged programs. A stage is busy unless it waits on one of its pipes.
import { readDescriptor } from '@scansion/procfs';
import { FARM_FOCUS, LIMITS, type MetricValues, type Pattern, patternFocus } from '@scansion/protocol';
import { Tally } from '../monitor/tally.ts';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { type Ends, findChains, type Link } from './pipe-graph.ts';

/** A script's brief pipelines are not its pattern. */
const LEAST_AGE_SECONDS = 0.8;
/** Until then, a process may still be joining its pipes. */
const SETTLED_SECONDS = 2;
const SHELLS = /^(a|ba|da|k|z)?sh$|^(time|timeout|env|nice)$/;

const PARALLEL_FORMS: Record<string, string> = {
  xz: 'xz -T0',
  zstd: 'zstd -T0',
  gzip: 'pigz',
  bzip2: 'lbzip2',
};

interface Stage extends Link<WatchedProcess> {
  name: string;
  tally: Tally;
}

const cpuSecondsOf = ({ own, collected }: WatchedProcess) => own.cpuSeconds + collected.cpuSeconds;
const sum = <Item>(items: Item[], term: (item: Item) => number) => items.reduce((total, one) => total + term(one), 0);

function programOf(members: WatchedProcess[]): string {
  const lasting = members.filter(({ stat, ageSeconds }) => !SHELLS.test(stat.name) && ageSeconds >= LEAST_AGE_SECONDS);
  const [busiest = members[0]] = lasting.sort((a, b) => cpuSecondsOf(b) - cpuSecondsOf(a));
  return busiest?.program.replace(/[^\w-]/g, '_') || 'stage';
}

function named(chain: Link<WatchedProcess>[]): Stage[] {
  const taken = new Set([FARM_FOCUS]);
  return chain.slice(0, LIMITS.stages).map((link) => {
    const program = programOf(link.members);
    let name = program;
    for (let count = 2; taken.has(patternFocus(name)); count++) name = `${program}-${count}`;
    taken.add(patternFocus(name));
    return { ...link, name, tally: new Tally() };
  });
}

function valuesOf({ members, tally }: Stage, seconds: number): MetricValues {
  for (const member of members) tally.count(member);
  const { 'memory.bytes': _theProgramsHaveIt, ...values }: MetricValues = tally.take(seconds);
  const total = (...metrics: (keyof typeof values)[]) => sum(metrics, (metric) => values[metric] ?? 0);
  // A shell's loop is busy while it waits for commands that are too brief to be seen.
  const unseen = members.length === 1 ? total('blocked.child') : 0;
  const running = sum(members, ({ shares }) => shares.running ?? 0);
  const work = running + unseen + total('cpu.waitingThreads', 'wait.io', 'wait.sync');
  // A helper thread may sleep on a timer while the stage waits on a pipe.
  const asleep = Math.min(total('blocked.timer'), Math.max(0, 1 - total('blocked.pipeRead', 'blocked.pipeWrite')));
  const busy = Math.min(1, work + asleep);
  return {
    ...values,
    'farm.workers': 1,
    'farm.busyWorkers': busy,
    'farm.blockedWorkers': Math.min(1 - busy, total('blocked.pipeWrite')),
    'farm.bytesPerSecond': total('io.writeBytesPerSecond'),
  };
}

export class ShellPipeline {
  #stages: Stage[] = [];
  #slowest = '';
  /** Whether the stages were there for all of this sample. */
  #isWhole = false;
  readonly #ends = new WeakMap<WatchedProcess, Ends<WatchedProcess> & { isSettled: boolean }>();

  get pattern(): Pattern | undefined {
    const stages = this.#stages.map(({ name }) => name);
    if (stages.length === 0) return undefined;
    const faster = Object.hasOwn(PARALLEL_FORMS, this.#slowest) && PARALLEL_FORMS[this.#slowest];
    const advice = faster && `Next time, put "${faster}" in the place of ${this.#slowest}: it uses every core.`;
    const program = stages.join(' | ').slice(0, LIMITS.nameLength);
    return { kind: 'pipeline', program, stages, ...(advice && { advice }) };
  }

  look(processes: WatchedProcess[]): void {
    const ends = processes.length > 1 ? processes.map((watched) => this.#endsOf(watched)) : [];
    const chains = findChains(ends.filter(({ input, output }) => input ?? output));
    const links = new Map(chains.flat().map((link) => [link.key, link]));
    if (this.#stages.length > 0 && this.#stages.every(({ key }) => links.has(key))) {
      for (const stage of this.#stages) stage.members = links.get(stage.key)?.members ?? [];
    } else {
      const isLasting = ({ members }: Link<WatchedProcess>) =>
        members.some((one) => one.ageSeconds >= LEAST_AGE_SECONDS);
      const weight = (chain: Link<WatchedProcess>[]) => sum(chain, ({ members }) => sum(members, cpuSecondsOf));
      const [heaviest = []] = chains.filter((chain) => chain.every(isLasting)).sort((a, b) => weight(b) - weight(a));
      this.#stages = named(heaviest);
      this.#isWhole = false;
    }
    for (const { members, tally } of this.#stages) {
      for (const { ownGain } of members) tally.use(ownGain);
    }
  }

  take(seconds: number): [string, MetricValues][] {
    const measured = this.#stages.map((stage) => ({ name: stage.name, values: valuesOf(stage, seconds) }));
    const [first] = measured.toSorted((a, b) => (b.values['cpu.cores'] ?? 0) - (a.values['cpu.cores'] ?? 0));
    const cores = first?.values['cpu.cores'] ?? 0;
    this.#slowest = first && cores > 0.5 && first.values['threads.count'] === 1 ? first.name : '';
    const whole = this.#isWhole ? measured : [];
    this.#isWhole = true;
    return whole.map(({ name, values }) => [patternFocus(name), values]);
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
