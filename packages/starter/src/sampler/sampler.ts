// Samples where the job's busy threads run, all the time. README.md has the method and its costs.
import { hostFocus, type MetricValues, once, processFocus, threadFocus } from '@scansion/protocol';
import type { Interval, Meter, Sweep, ValuesByFocus, WatchedJob } from '../monitor/meter.ts';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { closeElfFiles } from './elf.ts';
import { explainObstacle, findSamplingObstacle } from './permission.ts';
import { type Sample, SampledProcess } from './sampled-process.ts';

const STACK_BYTES = 4096;
/** For each core, falling with their number. It is no round figure, which could keep step with the job's own timers. */
const HERTZ = { most: 49, least: 11, atOneCore: 200 };
const THREADS = { perCore: 4, least: 8, most: 512 };
const LEAST_CORES = 0.02;
/** A job that is over by then has no verdict, and is spared the sampler's start. */
const FIRST_LOOK_SECONDS = 0.25;
/** CPU time that no sample saw is taken to be like what samples saw, for this long. */
const LIKE_SECONDS = 10;
const ENOUGH_SAMPLES = { least: 5, most: 150 };
const NOTABLY_UNEVEN = 0.1;
const MOST_FOCI = 32;

export class Sampler implements Meter {
  readonly obstacle = once(findSamplingObstacle);
  unavailable: string[] = [];
  readonly #job: WatchedJob;
  readonly #processes = new Map<WatchedProcess, SampledProcess>();
  readonly #foci = new Set<string>();
  /** Of the whole job's recent samples. */
  readonly #latest = { samples: 0, useful: 0, starting: 0, atSeconds: -Infinity };

  constructor(job: WatchedJob) {
    this.#job = job;
  }

  of(watched: WatchedProcess): SampledProcess | undefined {
    return this.#processes.get(watched);
  }

  look({ alive, host, seconds }: Sweep): void {
    const awake = alive.filter(({ restedSweeps }) => restedSweeps === 0);
    const living = new Set(this.#processes.size > 0 ? alive : []);
    for (const [watched, sampled] of this.#processes) {
      const isSame = living.has(watched) && watched.argv === sampled.argv;
      this.#note(sampled.read(seconds));
      if (isSame && (watched.restedSweeps === 0 || sampled.sampledThreads > 0)) continue;
      sampled.close();
      this.#processes.delete(watched);
    }
    if (this.#job.nowSeconds() >= FIRST_LOOK_SECONDS) this.#startSampling(awake, host.usableCores);
    closeElfFiles();
  }

  take({ atSeconds, jobCores, systemCores }: Interval): ValuesByFocus {
    const values: [string, MetricValues][] = [];
    let seenCores = 0;
    for (const [{ program, stat }, sampled] of this.#processes) {
      const { team, seenCores: cores } = sampled.measure();
      seenCores += cores;
      if (!team || team.unevenCores < NOTABLY_UNEVEN) continue;
      const number = sampled.watched.threads.all.findIndex(({ id }) => id === team.busiest.id);
      const focus = threadFocus(
        processFocus(this.#job.hostName, program, stat.pid),
        `thread-${number}`,
        team.busiest.id,
      );
      if (this.#foci.size < MOST_FOCI) this.#foci.add(focus);
      if (this.#foci.has(focus)) values.push([focus, { 'team.busiestShare': team.busiestShare }]);
    }
    const isRecent = atSeconds - this.#latest.atSeconds < LIKE_SECONDS;
    const otherShare = 1 - (this.#latest.useful + this.#latest.starting) / this.#latest.samples;
    const unseenCores = isRecent ? Math.max(0, jobCores - systemCores - seenCores) * otherShare : jobCores;
    return [[hostFocus(this.#job.hostName), { 'code.unseenCores': unseenCores }], ...values];
  }

  /** The share of the recent samples that found an interpreter starting. */
  get startingShare(): number {
    return this.#latest.starting / Math.max(ENOUGH_SAMPLES.least, this.#latest.samples);
  }

  close(): void {
    for (const sampled of this.#processes.values()) sampled.close();
    this.#processes.clear();
    closeElfFiles();
  }

  #note(samples: readonly Sample[]): void {
    const latest = this.#latest;
    for (const { activity } of samples) {
      const kept = 1 - 1 / ENOUGH_SAMPLES.most;
      latest.samples = latest.samples * kept + 1;
      latest.useful = latest.useful * kept + Number(activity === 'useful');
      latest.starting = latest.starting * kept + Number(activity === 'start');
    }
    if (samples.length > 0) latest.atSeconds = this.#job.nowSeconds();
  }

  #startSampling(awake: WatchedProcess[], usableCores: number): void {
    const busy = awake
      .flatMap((watched) =>
        watched.threads.all.filter(({ running }) => running >= LEAST_CORES).map((thread) => ({ watched, thread })),
      )
      .sort((a, b) => b.thread.running - a.thread.running);
    if (busy.length === 0) return;
    const obstacle = this.obstacle();
    if (obstacle && this.unavailable.length === 0) {
      this.unavailable = [explainObstacle(obstacle)];
      this.#job.channel.put('samplingObstacle', obstacle);
    }
    const hertz = Math.max(HERTZ.least, Math.min(HERTZ.most, Math.round(HERTZ.atOneCore / Math.sqrt(usableCores))));
    const most = Math.min(THREADS.most, Math.max(THREADS.least, THREADS.perCore * usableCores));
    let room = most - [...this.#processes.values()].reduce((total, { sampledThreads }) => total + sampledThreads, 0);
    for (const { watched, thread } of busy.slice(0, most)) {
      if (room <= 0) break;
      // A process with one thread has nothing to show but its samples.
      if (obstacle && watched.stat.threads === 1) continue;
      const sampled = this.#processes.get(watched) ?? new SampledProcess(watched);
      this.#processes.set(watched, sampled);
      if (!obstacle && sampled.start(thread, { hertz, stackBytes: STACK_BYTES, seconds: 1 })) room--;
    }
  }
}
