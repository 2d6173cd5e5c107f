// What the threads of one busy process do with their CPU time.

import { basename } from 'node:path';
import { readVariable } from '@scansion/procfs';
import type { MetricValues } from '@scansion/protocol';
import type { Thread } from '../monitor/threads.ts';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { sum } from '../sum.ts';
import { type Doing, doingOf, LIBRARIES } from './activities.ts';
import { AddressSpace, type Stack } from './address-space.ts';
import type { Frame } from './binary.ts';
import { jvmActivityOf, readJvmHeap } from './jvm.ts';
import { Mix } from './mix.ts';
import { PerfEvent, type Rate } from './perf-event.ts';
import { lossOf, type Member, type TeamLoss } from './team.ts';

const MOST_FRAMES = 48;
const MOST_WORKER_FUNCTIONS = 5000;
const RECENT = { looks: 3, samplesEach: 200 };
/** Each switch of a sampled thread sets a timer, so one that switches more often than this is sampled only now and then. */
const SWITCHES_PER_SECOND = 1500;
/** No scheduler takes a core from a thread this often. */
const YIELDS_PER_SECOND = 5000;
const YOUNG_SECONDS = 2;
const IDLE_LOOKS = 3;
const NOTABLE_GC_CORES = 0.1;

export interface Sample extends Stack, Doing {
  isSerial: boolean;
}

interface SampledThread {
  event: PerfEvent | undefined;
  mix: Mix;
  /** Looks until it may be sampled again. */
  restLooks: number;
  idleLooks: number;
  isInTeam: boolean;
}

export interface Measure {
  /** The user time that samples or threads' names account for. */
  seenCores: number;
  team: TeamLoss | undefined;
}

const isYielding = ({ turnsPerSecond, running, waiting }: Thread) =>
  turnsPerSecond > YIELDS_PER_SECOND && running + waiting > 0.8;

const functionOf = ({ binary, address }: Frame) => `${binary?.name} ${binary?.startOf(address)}`;

export class SampledProcess {
  readonly watched: WatchedProcess;
  /** It changes when the process becomes another program. */
  readonly argv: string[];
  readonly space: AddressSpace;
  /** For each of the last few looks. */
  recent: Sample[][] = [];
  readonly #threads = new Map<number, SampledThread>();
  readonly #workerFunctions = new Set<string>();
  #libraries = { openmp: false, blas: false, mpi: false, jvm: false };
  #listedAtSeconds = 0;

  constructor(watched: WatchedProcess) {
    this.watched = watched;
    this.argv = watched.argv;
    this.space = new AddressSpace(watched.stat.liveThreadId);
    this.#listLibraries();
  }

  get sampledThreads(): number {
    return [...this.#threads.values()].filter(({ event }) => event).length;
  }

  /** Answers with whether that took one more of the job's samplers. */
  start({ id }: Thread, rate: Rate): boolean {
    const thread = this.#threads.get(id) ?? {
      event: undefined,
      mix: new Mix(),
      restLooks: 0,
      idleLooks: 0,
      isInTeam: false,
    };
    this.#threads.set(id, thread);
    if (thread.event || thread.restLooks > 0 || (this.#libraries.jvm && jvmActivityOf(this.watched, id))) return false;
    const event = PerfEvent.open(id, rate);
    if (event instanceof PerfEvent) thread.event = event;
    else thread.restLooks = IDLE_LOOKS;
    return thread.event !== undefined;
  }

  /** Takes in the samples of the last `seconds`, and answers with them. The process may have ended. */
  read(seconds: number): Sample[] {
    this.#listLibraries();
    const live = new Map(this.watched.threads.all.map((thread) => [thread.id, thread]));
    const samples: Sample[] = [];
    for (const [id, thread] of this.#threads) {
      const now = live.get(id);
      thread.restLooks--;
      if (thread.event) this.#readThread(thread, thread.event, now ?? { id, running: 0 }, seconds, samples);
      thread.idleLooks = now?.running ? 0 : thread.idleLooks + 1;
      const restLooks = Math.floor((now?.turnsPerSecond ?? 0) / SWITCHES_PER_SECOND);
      if (thread.event && (!now || restLooks > 0 || thread.idleLooks >= IDLE_LOOKS)) {
        thread.event.close();
        [thread.event, thread.restLooks] = [undefined, Math.min(20, restLooks)];
      }
      if (!now) this.#threads.delete(id);
    }
    const every = Math.ceil(samples.length / RECENT.samplesEach);
    if (samples.length > 0)
      this.recent = [...this.recent, samples.filter((_, at) => at % every === 0)].slice(-RECENT.looks);
    return samples;
  }

  /** Marks the process with its metrics. */
  measure(): Measure {
    const { watched } = this;
    const { cpuSeconds, systemSeconds } = watched.ownGain;
    const systemShare = Math.min(1, systemSeconds / cpuSeconds || 0);
    const sums = {
      seen: 0,
      start: 0,
      spinning: 0,
      idleSpinning: 0,
      inKernel: 0,
      gc: 0,
      compile: 0,
      blas: 0,
      openmp: 0,
      gpu: 0,
    };
    const members: Member[] = [];
    for (const { id, running } of watched.threads.all) {
      const [thread, isFirst] = [this.#threads.get(id), id === watched.stat.pid];
      const named = this.#libraries.jvm && running > 0 ? jvmActivityOf(watched, id) : undefined;
      if (named) sums[named] += running * (1 - systemShare);
      if (named || thread?.mix.samples) sums.seen += running * (1 - systemShare);
      if (named || !thread?.mix.samples) continue;
      const shares = thread.mix.shares(systemShare);
      for (const activity of ['start', 'gc', 'compile', 'blas', 'openmp', 'gpu'] as const)
        sums[activity] += running * shares[activity];
      sums.spinning += running * (shares.openmp + shares.mpi + shares['spin-lock'] + (isFirst ? shares.blas : 0));
      // BLAS's other threads hold nothing up while they wait for their next call.
      sums.idleSpinning += isFirst ? 0 : running * shares.blas;
      sums.inKernel += running * shares.spinningInKernel;
      const [serial, useful] = [running * shares.serial, running * shares.useful];
      if (isFirst || thread.isInTeam)
        members.push({ id, serial, parallel: useful - serial, samples: thread.mix.samples });
    }
    // Few samples find a thread that does nothing but yield its core, and then its switches show it.
    const yielding = this.#mayYield ? sum(watched.threads.all.filter(isYielding), ({ running }) => running) : 0;
    const unseenYields = Math.max(0, Math.min(yielding, systemShare * (watched.shares.running ?? 0)) - sums.inKernel);
    sums.inKernel += unseenYields;
    sums.idleSpinning += unseenYields;
    const team = members.length > 1 ? lossOf(members) : undefined;
    watched.sampledSpinningCores = sums.spinning;
    watched.meter({
      'code.idleSpinningCores': sums.idleSpinning,
      'code.waitingSystemCores':
        sums.seen === 0 && this.#mayYield ? systemShare * (watched.shares.running ?? 0) : sums.inKernel,
      'runtime.startCores': sums.start,
      'gpu.driverCores': sums.gpu,
      'runtime.gcCores': sums.gc,
      'runtime.compileCores': sums.compile,
      ...(sums.gc >= NOTABLE_GC_CORES && this.#heap()),
      ...(team && {
        'team.threads': members.length,
        'team.serialCores': team.serialCores,
        'team.unevenCores': team.unevenCores,
      }),
      ...this.#threadPools(sums),
    });
    return { seenCores: sums.seen, team };
  }

  close(): void {
    for (const { event } of this.#threads.values()) event?.close();
    this.#threads.clear();
    this.watched.sampledSpinningCores = 0;
  }

  /** With no samples, the system time of such a process may be spinning, and is not called the kernel's. */
  get #mayYield(): boolean {
    const { openmp, blas, mpi } = this.#libraries;
    return mpi || ((openmp || blas) && this.watched.threads.busy.length > 1);
  }

  #readThread(
    thread: SampledThread,
    event: PerfEvent,
    { id, running }: Pick<Thread, 'id' | 'running'>,
    seconds: number,
    samples: Sample[],
  ): void {
    const isFirst = id === this.watched.stat.pid;
    thread.mix.advance(running * seconds * event.hertz);
    event.read((raw) => {
      const stack = this.space.unwind(raw, MOST_FRAMES);
      if (!stack) return;
      const doing = doingOf(stack, this.watched.ageSeconds < YOUNG_SECONDS);
      thread.isInTeam ||= doing.isUnderOpenmp && !isFirst;
      if (this.#libraries.openmp && !isFirst && !stack.isWhole && this.#workerFunctions.size < MOST_WORKER_FUNCTIONS) {
        for (const frame of stack.frames) this.#workerFunctions.add(functionOf(frame));
      }
      // A stack that is cut short may hide the runtime. It is then in a region if the other threads run its code too.
      const isSerial =
        this.#libraries.openmp &&
        isFirst &&
        !doing.isUnderOpenmp &&
        (stack.isWhole || !this.#workerFunctions.has(functionOf(stack.frames.at(-1) as Frame)));
      thread.mix.add(doing, isSerial);
      samples.push({ ...stack, ...doing, isSerial });
    });
  }

  /** Libraries are loaded as a program starts, so they are listed again each time that its age has doubled. */
  #listLibraries(): void {
    const { ageSeconds, stat } = this.watched;
    if (stat.threads === 1 && this.#listedAtSeconds > 0) return;
    if (ageSeconds < 2 * this.#listedAtSeconds) return;
    if (this.#listedAtSeconds > 0) this.space.reread();
    this.#listedAtSeconds = ageSeconds;
    const names = this.space.paths.map((path) => basename(path));
    const has = (library: keyof typeof LIBRARIES) => names.some((name) => LIBRARIES[library].test(name));
    this.#libraries = { openmp: has('openmp'), blas: has('blas'), mpi: has('mpi'), jvm: has('jvm') };
  }

  /** Where both libraries are mapped, it is the one that is seen to spin. */
  #threadPools(spinning: { blas: number; openmp: number }): MetricValues {
    const [{ openmp, blas }, threads] = [this.#libraries, this.watched.threads.busy.length];
    if (threads < 2 || !(openmp || blas)) return {};
    const isBlas = blas && (!openmp || spinning.blas >= spinning.openmp);
    return { 'team.processes': 1, [isBlas ? 'team.blasThreads' : 'team.openmpThreads']: threads };
  }

  #heap(): MetricValues {
    const { stat, argv, memoryBytes } = this.watched;
    const jvm = this.#libraries.jvm ? readJvmHeap(stat.pid) : undefined;
    if (jvm) return { 'runtime.heapBytes': jvm.usedBytes, 'runtime.heapLimitBytes': jvm.limitBytes };
    const options = [readVariable(stat.pid, 'NODE_OPTIONS'), ...argv].join(' ');
    const mebibytes = /^node/.test(stat.name)
      ? [...options.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1]
      : undefined;
    return { 'runtime.heapBytes': memoryBytes ?? 0, 'runtime.heapLimitBytes': Number(mebibytes ?? 0) * 2 ** 20 };
  }
}
