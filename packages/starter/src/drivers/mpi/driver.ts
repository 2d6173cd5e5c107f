// The job's MPI ranks: from the probe where it counts them, and otherwise from their environment.
import { formatCpuList, hostFocus, LIMITS, type MetricValues, type Pattern, type RankRow } from '@scansion/protocol';
import type { Interval, Sweep, ValuesByFocus } from '../../monitor/meter.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';
import { readCpus } from '../../process/cpu-mask.ts';
import type { Driver, DriverJob, DriverKind } from '../driver.ts';
import { LaunchedRanks } from './launched.ts';
import { ProbedRank, ProbedRanks } from './probed.ts';
import { RankRates } from './rates.ts';
import type { Rank } from './roster.ts';
import { type MpiSetup, prepareMpi } from './setup.ts';

/** Ranks reach the end of `MPI_Init` at different times, so one that is missing is not reported at once. */
const PATIENCE_SECONDS = 5;
const STALL = { afterSeconds: 8, inMpiShare: 0.95, ioCalls: 10 };
const NOT_STARTED_HERE = 'the probe can only be loaded as a job starts. Next time use: scansion run -- mpirun …';

export const mpi: DriverKind = async (job) => {
  const { launch, directory } = job;
  if (!launch || !directory) return new RankWatch(job, undefined);
  const { mpiSource: sourceDirectory, cache: cacheDirectory } = launch.probes;
  return new RankWatch(job, await prepareMpi({ ...launch, directory, sourceDirectory, cacheDirectory }));
};

class RankWatch implements Driver {
  /** Defined while ranks are running, and at the look that finds them ended. */
  pattern: Pattern | undefined;
  /** Why ranks are not measured, and what to do about it. */
  unavailable: string[] = [];
  readonly #job: DriverJob;
  readonly #setup: MpiSetup | undefined;
  readonly #launched = new LaunchedRanks();
  readonly #probed: ProbedRanks | undefined;
  readonly #rates = new RankRates();
  /** Each rank of the latest look, in order, with the CPUs that it was last seen on. */
  #ranks = new Map<Rank, string>();
  #rows: RankRow[] = [];
  #inMpi: WatchedProcess[] = [];
  #isPaused = false;
  #stuckSeconds = 0;

  constructor(job: DriverJob, setup: MpiSetup | undefined) {
    this.#job = job;
    this.#setup = setup;
    this.#probed = setup?.probe && new ProbedRanks(setup.probe.countersDirectory);
    job.channel.on('paused', (isPaused) => this.#setPaused(isPaused === true));
  }

  look({ alive }: Sweep): void {
    this.#launched.look(alive);
    this.#probed?.look(alive);
    // A rank may be found only once it has been stopped.
    if (this.#isPaused) this.#setPaused(true);
    const ranks = this.#choose();
    const shown = ranks.find((rank) => rank.isRunning) ?? ranks.find((rank) => !this.#ranks.has(rank));
    this.pattern = shown && { kind: 'spmd', program: shown.program || 'MPI' };
    this.#ranks = new Map(ranks.map((rank) => [rank, this.#cpusOf(rank)]));
    this.#rows = [...this.#ranks].map(([rank, cpus]) => rowOf(rank, cpus));
    if (this.#rows.length > 0) this.#job.channel.put('ranks', this.#rows);
    this.unavailable = this.#explain(ranks).map((text) => text.slice(0, LIMITS.textLength));
  }

  /** Call it once the job has been stopped, and once it has been continued. */
  #setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    for (const rank of [...this.#launched.roster.members, ...(this.#probed?.roster.members ?? [])]) {
      rank.setPaused(isPaused);
    }
  }

  take({ seconds }: Interval): ValuesByFocus {
    const { values, job, inMpi } = this.#rates.take([...this.#ranks.keys()], seconds);
    for (const watched of this.#inMpi) watched.spinShare = 0;
    for (const [watched, share] of inMpi) watched.spinShare = share;
    this.#inMpi = [...inMpi.keys()];
    return [[hostFocus(this.#job.hostName), { ...job, ...this.#stallOf(job, seconds) }], ...values];
  }

  /** Ranks that wait for each other spin, so they are stalled when all of them are inside MPI, and no call ends. */
  #stallOf(job: MetricValues, seconds: number): MetricValues {
    const stuck = this.#inMpi.filter(
      ({ spinShare, ownGain, threads }) =>
        spinShare > STALL.inMpiShare && threads.busy.length <= 1 && ownGain.calls < STALL.ioCalls,
    );
    const isStuck = job['mpi.callsPerSecond'] === 0 && stuck.length === this.#rows[0]?.worldSize && !this.#isPaused;
    this.#stuckSeconds = isStuck ? this.#stuckSeconds + seconds : 0;
    if (this.#stuckSeconds < STALL.afterSeconds) return {};
    const waits = stuck.map(({ program, stat }) => ({ program, threadId: stat.pid, on: 'mpi' }));
    this.#job.channel.put('stalledWaits', waits.slice(0, LIMITS.listedWaits));
    return { 'stall.seconds': this.#stuckSeconds };
  }

  #choose(): Rank[] {
    const launched = this.#launched.roster.members;
    const launchedAtSeconds = Math.min(...launched.map((rank) => rank.startedSeconds));
    const counted = this.#probed?.roster.members ?? [];
    // The probe's ranks may be left from an earlier run than the launcher's, or be of a later one that no look caught.
    const isCurrent = (rank: Rank) =>
      rank.isRunning || rank.startedSeconds > launchedAtSeconds || launched.some(({ pid }) => pid === rank.pid);
    const probed = launched.length === 0 || counted.some(isCurrent) ? counted : [];
    const size = probed[0]?.counters.ranks ?? Number.POSITIVE_INFINITY;
    const byNumber = new Map<number, Rank>();
    for (const rank of [...launched.filter(({ rank }) => rank < size), ...probed]) byNumber.set(rank.rank, rank);
    return [...byNumber.values()].sort((a, b) => a.rank - b.rank).slice(0, LIMITS.ranks);
  }

  #cpusOf(rank: Rank): string {
    const cpus = rank.watched ? formatCpuList(readCpus([rank.pid, ...rank.watched.busyThreadIds])) : '';
    // A rank that the probe has just taken over may have ended since it was seen.
    const earlier = () => this.#ranks.get(rank) ?? this.#rows.find(({ pid }) => pid === rank.pid)?.cpus ?? '';
    return cpus && cpus.length <= LIMITS.textLength ? cpus : earlier();
  }

  #explain(ranks: Rank[]): string[] {
    const reason = this.#whyUncounted(ranks.filter((rank) => !(rank instanceof ProbedRank)));
    return reason ? [`Time in MPI is not measured: ${reason}`] : [];
  }

  #whyUncounted(uncounted: Rank[]): string | undefined {
    const probe = this.#setup?.probe;
    if (!probe) return uncounted.length > 0 ? (this.#setup?.withoutProbe ?? NOT_STARTED_HERE) : undefined;
    const { misfit, program } = this.#probed?.misfit ?? {};
    if (misfit) {
      const library = misfit.library.replace(/\s+/g, ' ').trim() || 'another MPI';
      return `${program} uses ${library}, but ${probe.compiler} built the probe for ${misfit.builtFor}. Set SCANSION_MPICC to the mpicc that built ${program}.`;
    }
    const silent = uncounted.find((rank) => !rank.isRunning || rank.elapsedSeconds > PATIENCE_SECONDS);
    return (
      silent &&
      `the probe has not seen ${silent.program} finish MPI_Init. If it uses MPI, link that as a shared library, and let LD_PRELOAD and SCANSION_MPI_COUNTERS reach it.`
    );
  }
}

function rowOf(member: Rank, cpus: string): RankRow {
  const { rank, pid, program, elapsedSeconds } = member;
  const { calls, ranks: worldSize } = member instanceof ProbedRank ? member.counters : {};
  const longest = calls?.toSorted((a, b) => b.seconds - a.seconds).slice(0, LIMITS.callsPerRank);
  return { rank, worldSize, pid, program, cpus, elapsedSeconds, calls: longest ?? null };
}
