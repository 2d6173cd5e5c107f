// The built-in tool. It measures the job's tree, and tells the starter over TDP as any other tool would.
import {
  type CoreClass,
  hostFocus,
  LIMITS,
  type MetricValues,
  processFocus,
  programFocus,
  splitCores,
} from '@scansion/protocol';
import type { JobProcesses } from '../process/family.ts';
import type { Channel } from './channel.ts';
import { HostMeter } from './host.ts';
import { MemoryMeter } from './memory.ts';
import type { Meter, WatchedJob } from './meter.ts';
import { Programs } from './programs.ts';
import { listProcesses } from './rows.ts';
import { Tally } from './tally.ts';
import { ProcessTree } from './tree.ts';
import { UnwaitedChildren } from './unwaited.ts';
import { minus, NO_USAGE, plus, sum, UnseenUsage, type Usage } from './usage.ts';
import type { WatchedProcess } from './watched-process.ts';

/** A process gets series of its own once it has lived this long, within these bounds: at once, and in the whole run. */
const CHARTED = { afterSeconds: 3, atOnce: 32, ever: 400 };
/** The counters move in steps of 10 ms, so a rate over less time than this is mostly rounding. */
const SHORTEST_SAMPLE_SECONDS = 0.2;
/** The list of processes is much of a frame. Once the job has settled it is made for every other sample, or fewer. */
const LIST = { rowsPerSample: 50, settledSeconds: 4 };
const UNWAITED =
  "CPU time and I/O are lower bounds: a process ignores SIGCHLD, so the kernel discards its children's counters as they end.";

export class Monitor {
  /** Called with the whole job's values of each sample. */
  onSample: ((values: MetricValues, seconds: number) => void) | undefined;
  readonly #channel: Channel;
  readonly #meters: readonly Meter[];
  readonly #family: JobProcesses;
  readonly #hostName: string;
  readonly #tree = new ProcessTree((pid) => this.#family.isOutsider(pid));
  readonly #unseen = new UnseenUsage();
  readonly #unwaited = new UnwaitedChildren(
    () => this.#family.reaped.cpuSeconds,
    (pid) => this.#family.isOutsider(pid),
  );
  readonly #memory: MemoryMeter;
  readonly #host: HostMeter;
  readonly #job = new Tally();
  readonly #programs = new Programs();
  readonly #charted = new Map<WatchedProcess, Tally>();
  #alive: WatchedProcess[] = [];
  readonly #closedPrograms = new Set<string>();
  #unlistedSamples = Infinity;
  #everCharted = 0;
  #reaped: Usage = NO_USAGE;
  #cpuSeconds = 0;
  #sweptAtSeconds = 0;
  #sampledAtSeconds = 0;
  #paused = false;
  /** Whether the roots ran before the watching began. */
  readonly #isAttached: boolean;
  #wasPaused = false;

  constructor({ channel, family, hostName, launch }: WatchedJob, meters: readonly Meter[], allottedCores?: number) {
    this.#channel = channel;
    this.#family = family;
    this.#hostName = hostName;
    this.#meters = meters;
    this.#host = new HostMeter(allottedCores);
    this.#isAttached = !launch;
    this.#memory = new MemoryMeter(this.#isAttached);
    channel.on('paused', (paused) => {
      this.#paused = paused === true;
      this.#wasPaused ||= this.#paused;
    });
  }

  get usableCores(): number {
    return this.#host.usableCores;
  }

  async join(): Promise<void> {
    await this.#channel.join();
    // What an attached tree used before now is not part of the job.
    if (this.#isAttached) this.#tree.sweep(this.#family.roots(), 0);
    await this.#channel.sayReady();
  }

  /** Reads the tree and keeps the counts. An early look finds a farm, and a brief job's memory, before any sample. */
  look(atSeconds: number): void {
    const intervalSeconds = atSeconds - this.#sweptAtSeconds;
    this.#sweptAtSeconds = atSeconds;
    const discarded = this.#unwaited.take();
    const sweep = this.#tree.sweep(this.#family.roots(), intervalSeconds);
    const reaped = { ...NO_USAGE, ...this.#family.reaped };
    const awake = sweep.processes.filter(({ restedSweeps }) => restedSweeps === 0);
    const collected = sum([minus(reaped, this.#reaped), discarded, ...awake.map(({ collectedGain }) => collectedGain)]);
    const used = sum(awake.map(({ ownGain }) => ownGain));
    this.#reaped = reaped;
    for (const watched of awake) {
      this.#programs.use(watched.program, watched.ownGain);
      this.#charted.get(watched)?.use(watched.ownGain);
      if (watched.closed && this.#closedPrograms.size < 10) this.#closedPrograms.add(watched.program);
    }
    const unseen = this.#unseen.settle(collected, sum(sweep.vanished.map(({ inAll }) => inAll)));
    this.#programs.useUnseen(unseen, sweep.vanished, intervalSeconds);
    this.#job.use(plus(used, unseen));
    this.#cpuSeconds += used.cpuSeconds + unseen.cpuSeconds;

    const alive = sweep.processes.filter((watched) => !watched.hasExited);
    this.#alive = alive;
    this.#family.follow(alive);
    this.#unwaited.follow(alive, sweep.vanished);
    this.#host.readLimits(alive);
    for (const meter of this.#meters)
      meter.look?.({ processes: sweep.processes, alive, host: this.#host, seconds: intervalSeconds });
    this.#memory.measure(alive);
    const peakMemoryBytes = this.#memory.peakBytes(this.#family.reaped.peakResidentBytes);
    const { hasLost } = this.#unwaited;
    this.#channel.put('totals', {
      cpuSeconds: this.#cpuSeconds,
      peakMemoryBytes,
      ...(hasLost && { isCpuLowerBound: true }),
    });
    this.#channel.put('programs', this.#programs.rows());
    const unavailable = this.#meters.flatMap((meter) => meter.unavailable ?? []);
    if (hasLost) unavailable.push(UNWAITED);
    if (this.#closedPrograms.size > 0) {
      const names = [...this.#closedPrograms].join(', ');
      const reason = 'runs as another user or is marked undumpable, and /proc is closed to other users there';
      unavailable.push(`I/O and the causes of blocking are unavailable for ${names}: it ${reason}.`);
    }
    this.#channel.put('unavailable', unavailable);
  }

  sample(atSeconds: number): void {
    this.look(atSeconds);
    const alive = this.#alive;
    const seconds = atSeconds - this.#sampledAtSeconds;
    if (seconds < SHORTEST_SAMPLE_SECONDS) return;
    this.#sampledAtSeconds = atSeconds;
    this.#chart(alive, atSeconds);
    const { cpuSeconds, systemSeconds } = this.#job.usage;
    const interval = { atSeconds, seconds, jobCores: cpuSeconds / seconds, systemCores: systemSeconds / seconds };
    // A meter may mark the processes, so the meters come before those are counted.
    for (const watched of alive) watched.metered = undefined;
    const metered = this.#meters.flatMap((meter) => [...(meter.take?.(interval) ?? [])]);
    const searchCores = this.#meters.reduce((total, meter) => total + (meter.takeCostSeconds?.() ?? 0), 0) / seconds;
    this.#programs.count(alive, this.#job);
    const root = hostFocus(this.#hostName);
    const job: MetricValues = {
      ...this.#job.take(seconds),
      'sample.seconds': seconds,
      'job.paused': Number(this.#wasPaused),
      'search.cores': searchCores,
      ...this.#host.measure(interval.jobCores, seconds),
    };
    this.#wasPaused = this.#paused;
    for (const [focus, values] of metered) if (focus === root) Object.assign(job, values);
    for (const [name, cores] of Object.entries(splitCores(job))) job[`account.${name as CoreClass}`] = cores;
    this.onSample?.(job, seconds);
    this.#channel.send(root, job);
    for (const [focus, values] of metered) if (focus !== root) this.#channel.send(focus, values);
    for (const [name, values] of this.#programs.take(seconds))
      this.#channel.send(programFocus(this.#hostName, name), values);
    for (const [watched, tally] of this.#charted) {
      tally.count(watched);
      const { 'processes.count': _one, ...values } = tally.take(seconds);
      this.#channel.send(processFocus(this.#hostName, watched.program, watched.stat.pid), values);
    }
    this.#channel.put('programs', this.#programs.rows());
    // A finished job keeps its last list.
    const bySize = Math.min(alive.length, LIMITS.listedProcesses) / LIST.rowsPerSample;
    if (alive.length === 0 || ++this.#unlistedSamples < Math.max(bySize, atSeconds > LIST.settledSeconds ? 2 : 1))
      return;
    this.#unlistedSamples = 0;
    const rows = listProcesses(alive, (each) => this.#charted.has(each));
    this.#channel.put('processes', rows);
  }

  close(): void {
    for (const meter of this.#meters) meter.close?.();
    this.#unwaited.close();
    this.#channel.close();
  }

  #chart(alive: WatchedProcess[], atSeconds: number): void {
    for (const watched of this.#charted.keys()) if (!alive.includes(watched)) this.#charted.delete(watched);
    const room = Math.min(CHARTED.atOnce - this.#charted.size, CHARTED.ever - this.#everCharted);
    if (room === 0) return;
    // The job's first processes start at its second sample, which is the first that no early look has split.
    const leastSeconds = Math.min(CHARTED.afterSeconds, Math.max(1.5, atSeconds - 0.5));
    const due = alive.filter((watched) => watched.ageSeconds >= leastSeconds && !this.#charted.has(watched));
    for (const watched of due.sort((a, b) => b.own.cpuSeconds - a.own.cpuSeconds).slice(0, room)) {
      const tally = new Tally();
      tally.use(watched.ownGain);
      this.#charted.set(watched, tally);
      this.#everCharted++;
    }
  }
}
