// The built-in tool. It measures the job's tree, and tells the starter over TDP as any other tool would.
import {
  hostFocus,
  LIMITS,
  type Metric,
  type MetricValues,
  type Probe,
  type ProfileRequest,
  processFocus,
  programFocus,
  type SlurmShare,
} from '@scansion/protocol';
import type { Tool } from '@scansion/tdp';
import { CoreDemand } from '../launchers/slurm/core-demand.ts';
import { RankWatch } from '../mpi/ranks.ts';
import type { MpiSetup } from '../mpi/setup.ts';
import type { FarmSettings } from '../patterns/recogniser.ts';
import type { JobProcesses } from '../process/family.ts';
import { Profiler, type ProfilerSettings } from '../profile/profiler.ts';
import { HostMeter } from './host.ts';
import { MemoryMeter } from './memory.ts';
import { PATTERN_ATTRIBUTES, PatternWatch } from './patterns.ts';
import { roundSample } from './precision.ts';
import { Probes } from './probes.ts';
import { Programs } from './programs.ts';
import { listProcesses } from './rows.ts';
import { Tally } from './tally.ts';
import { ProcessTree } from './tree.ts';
import { UnwaitedChildren } from './unwaited.ts';
import { minus, NO_USAGE, plus, sum, UnseenUsage, type Usage } from './usage.ts';
import { WaitMeter } from './waits.ts';
import type { WatchedProcess } from './watched-process.ts';

/** A process gets series of its own once it has lived this long, within these bounds: at once, and in the whole run. */
const CHARTED = { afterSeconds: 3, atOnce: 32, ever: 400 };
/** The counters move in steps of 10 ms, so a rate over less time than this is mostly rounding. */
const SHORTEST_SAMPLE_SECONDS = 0.2;
/** The list of processes is much of a frame. Once the job has settled it is made for every other sample, or fewer. */
const LIST = { rowsPerSample: 50, settledSeconds: 4 };
const UNWAITED =
  "CPU time and I/O are lower bounds: a process ignores SIGCHLD, so the kernel discards its children's counters as they end.";

export interface MonitorSettings extends ProfilerSettings {
  hostName: string;
  allotted?: SlurmShare['node'];
  farms: FarmSettings;
  mpi: MpiSetup | undefined;
  /** Whether the roots ran before the watching began. What they used until then is not the job's. */
  attached?: boolean;
}

export class Monitor {
  /** Only under Slurm. */
  readonly demand: CoreDemand | undefined;
  readonly #tool: Tool;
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
  readonly #patterns: PatternWatch;
  readonly #ranks: RankWatch;
  readonly #profiler: Profiler;
  readonly #probes: Probes;
  readonly #waits = new WaitMeter();
  #alive: WatchedProcess[] = [];
  readonly #closedPrograms = new Set<string>();
  #inMpi: WatchedProcess[] = [];
  #unlistedSamples = Infinity;
  #everCharted = 0;
  #reaped: Usage = NO_USAGE;
  #cpuSeconds = 0;
  #sweptAtSeconds = 0;
  #sampledAtSeconds = 0;
  #paused = false;
  readonly #isAttached: boolean;
  #wasPaused = false;

  constructor(tool: Tool, family: JobProcesses, settings: MonitorSettings) {
    const put = (name: string, value: unknown) => this.#put(name, value);
    this.#tool = tool;
    this.#family = family;
    this.#hostName = settings.hostName;
    this.#host = new HostMeter(settings.allotted);
    this.demand = settings.allotted ? new CoreDemand() : undefined;
    this.#isAttached = settings.attached ?? false;
    this.#memory = new MemoryMeter(this.#isAttached);
    this.#ranks = new RankWatch(settings.mpi);
    this.#probes = new Probes(put, settings.hostName, () => this.#alive);
    this.#profiler = new Profiler(put, family, settings);
    this.#patterns = new PatternWatch(put, family, settings.farms, this.#ranks);
  }

  get usableCores(): number {
    return this.#host.usableCores;
  }

  async join(): Promise<void> {
    this.#tool.onAttribute = (name, value) => this.#hear(name, value);
    await this.#tool.request({ op: 'init', tool: 'monitor' });
    for (const name of ['paused', 'request.probes', 'request.profile', ...PATTERN_ATTRIBUTES])
      await this.#tool.request({ op: 'subscribe', name });
    await this.#tool.request({ op: 'get', name: 'pid' });
    // What an attached tree used before now is not part of the job.
    if (this.#isAttached) this.#tree.sweep(this.#family.roots(), 0);
    await this.#tool.request({ op: 'ready' });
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
    this.#waits.look(alive);
    this.#ranks.look(alive);
    if (this.#ranks.rows.length > 0) this.#put('ranks', this.#ranks.rows);
    this.#patterns.look(sweep.processes, alive, this.#host);
    this.#memory.measure(alive);
    const peakMemoryBytes = this.#memory.peakBytes(this.#family.reaped.peakResidentBytes);
    const { hasLost } = this.#unwaited;
    this.#put('totals', { cpuSeconds: this.#cpuSeconds, peakMemoryBytes, ...(hasLost && { isCpuLowerBound: true }) });
    this.#put('programs', this.#programs.rows());
    const unavailable = [...this.#ranks.unavailable, ...this.#waits.unavailable, ...(hasLost ? [UNWAITED] : [])];
    if (this.#closedPrograms.size > 0) {
      const names = [...this.#closedPrograms].join(', ');
      const reason = 'runs as another user or is marked undumpable, and /proc is closed to other users there';
      unavailable.push(`I/O and the causes of blocking are unavailable for ${names}: it ${reason}.`);
    }
    this.#put('unavailable', unavailable);
  }

  sample(atSeconds: number): void {
    this.look(atSeconds);
    const alive = this.#alive;
    const seconds = atSeconds - this.#sampledAtSeconds;
    if (seconds < SHORTEST_SAMPLE_SECONDS) return;
    this.#sampledAtSeconds = atSeconds;
    this.#chart(alive, atSeconds);
    const ranks = this.#ranks.take(seconds);
    const probed = this.#probes.take();
    for (const watched of this.#inMpi) watched.mpiShare = 0;
    for (const [watched, share] of ranks.inMpi) watched.mpiShare = share;
    this.#inMpi = [...ranks.inMpi.keys()];
    this.#programs.count(alive, this.#job);
    const job = { ...this.#job.take(seconds), ...ranks.job };
    this.demand?.add(job, seconds);
    const jobCores = job['cpu.cores'] ?? 0;
    const searchCores = (probed.costSeconds + this.#profiler.takeCostSeconds()) / seconds;
    const context = { 'sample.seconds': seconds, 'job.paused': Number(this.#wasPaused), 'search.cores': searchCores };
    this.#wasPaused = this.#paused;
    this.#send(hostFocus(this.#hostName), { ...job, ...context, ...this.#host.measure(jobCores, seconds) });
    for (const [focus, values] of this.#patterns.take(atSeconds, seconds, jobCores)) this.#send(focus, values);
    for (const [name, values] of this.#programs.take(seconds)) this.#send(programFocus(this.#hostName, name), values);
    for (const [focus, values] of [...probed.values, ...ranks.values]) this.#send(focus, values);
    for (const [watched, tally] of this.#charted) {
      tally.count(watched);
      const { 'processes.count': _one, ...values } = tally.take(seconds);
      this.#send(processFocus(this.#hostName, watched.program, watched.stat.pid), values);
    }
    this.#put('programs', this.#programs.rows());
    // A finished job keeps its last list.
    const bySize = Math.min(alive.length, LIMITS.listedProcesses) / LIST.rowsPerSample;
    if (alive.length === 0 || ++this.#unlistedSamples < Math.max(bySize, atSeconds > LIST.settledSeconds ? 2 : 1))
      return;
    this.#unlistedSamples = 0;
    const rows = listProcesses(alive, (each) => this.#charted.has(each));
    this.#put('processes', rows);
  }

  close(): void {
    this.#patterns.close();
    this.#unwaited.close();
    this.#probes.close();
    this.#profiler.close();
    this.#tool.close();
  }

  #hear(name: string, value: unknown): void {
    if (name === 'paused') {
      this.#paused = value === true;
      this.#wasPaused ||= this.#paused;
      this.#ranks.setPaused(this.#paused);
    } else if (name === 'request.profile') this.#profiler.request(value as ProfileRequest, this.#alive);
    else if (name === 'request.probes') this.#probes.request(value as Probe[]);
    else this.#patterns.hear(name, value);
    if (name === 'request.affinity') this.#host.forgetCpus();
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

  #send(focus: string, values: MetricValues): void {
    const samples = (Object.keys(values) as Metric[]).map((metric) => ({
      metric,
      focus,
      value: roundSample(metric, values[metric] ?? Number.NaN),
    }));
    this.#tool.request({ op: 'sample', values: samples }).catch(dropWhenFull);
  }

  #put(name: string, value: unknown): void {
    this.#tool.request({ op: 'put', name, value }).catch(dropWhenFull);
  }
}

/** The starter refuses what is past its limits. The job's own series come first, so only the finest are lost. */
function dropWhenFull(): void {}
