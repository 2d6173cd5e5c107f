// Measures the cards that the job was given or has opened. packages/gpu/README.md has the method.
import { closeSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import {
  CardFeed,
  cardsNamed,
  type Grant,
  grantIn,
  hasNvml,
  Owners,
  readEvidence,
  type StartReader,
} from '@scansion/gpu';
import { readStat, readVariable, signalProcess } from '@scansion/procfs';
import { gpuFocus, heldSecondsOf, hostFocus, MATTERING_SHARE, once } from '@scansion/protocol';
import type { Interval, Meter, Sweep, ValuesByFocus, WatchedJob } from '../monitor/meter.ts';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import type { JobProcesses } from '../process/family.ts';
import { openPipe } from '../process/libc.ts';
import { JobCards } from './cards.ts';
import { Feeders } from './feeders.ts';

/** A job that is over by then is spared the reader's start. */
const FIRST_LOOK_SECONDS = 0.25;
const INSTANCE = 'How busy its GPU is, and its power, are unknown: the driver does not tell that of a MIG instance.';
const SHARED =
  'Part of its GPU time is unknown: other processes use the card too, and the driver does not tell whose work is whose.';

const startAsHelper =
  (family: JobProcesses): StartReader =>
  (argv, environment) => {
    const [{ readFd, writeFd }, nowhere] = [openPipe(), openSync('/dev/null', 'r+')];
    const output = new Socket({ fd: readFd, writable: false }).unref();
    try {
      const variables = Object.entries(environment).filter(([, value]) => value !== undefined);
      const { pid } = family.startHelper({
        path: Buffer.from(argv[0]),
        argv: argv.map((word) => Buffer.from(word)),
        environment: variables.map((pair) => Buffer.from(pair.join('='))),
        descriptors: new Map([
          [0, nowhere],
          [1, writeFd],
          [2, nowhere],
        ]),
        ownSession: true,
      });
      const identity = readStat(pid);
      return { output, stop: () => identity && signalProcess(identity, 'SIGKILL') };
    } finally {
      closeSync(writeFd);
      closeSync(nowhere);
    }
  };

export class GpuMeter implements Meter {
  unavailable: string[] = [];
  readonly #job: WatchedJob;
  readonly #cards = new JobCards();
  readonly #feeders = new Feeders();
  readonly #hasNvml = once(hasNvml);
  #watch: { feed: CardFeed; owners: Owners; grant: Grant } | undefined;
  #alive: WatchedProcess[] = [];
  #values: ValuesByFocus = [];

  constructor(job: WatchedJob) {
    this.#job = job;
  }

  look({ alive }: Sweep): void {
    const [root] = alive;
    this.#alive = alive;
    if (this.#watch || !root || this.#job.nowSeconds() < FIRST_LOOK_SECONDS || !this.#hasNvml()) return;
    // The command may hide from itself the cards that its launcher keeps for it.
    const ours = this.#job.launch && grantIn((name) => process.env[name] ?? '');
    const its = grantIn((name) => readVariable(root.stat.pid, name));
    const grant = ours?.isReserved && its.names.length === 0 ? ours : its;
    this.#watch = { feed: new CardFeed(startAsHelper(this.#job.family)), owners: new Owners(readEvidence()), grant };
  }

  take({ seconds }: Interval): ValuesByFocus {
    if (!this.#watch) return [];
    const { feed, owners, grant } = this.#watch;
    const [cards, { channel, hostName }] = [feed.take(), this.#job];
    const processes = this.#alive.map(({ stat }) => stat);
    // The last sample is of the time before the job ended, and the cards have been let go of since.
    if (processes.length === 0) return this.#values;
    if (cards) owners.update(cards, processes, grant.isReserved ? cardsNamed(grant.names, cards) : []);
    this.#cards.add(cards, grant, (pid) => owners.ownerOf(pid), seconds);
    const { rows, values } = this.#cards;
    this.#explain(feed.problem, grant);
    if (rows.length === 0) return [];
    this.#feeders.mark(this.#alive, owners.pids);
    channel.put('gpuCards', rows);
    const { job, busiest } = values;
    const ofCard: ValuesByFocus = busiest
      ? [[gpuFocus(hostName, busiest.index), { 'gpu.busiestShare': busiest.share }]]
      : [];
    this.#values = [[hostFocus(hostName), job], ...ofCard];
    return this.#values;
  }

  close(): void {
    this.#watch?.feed.close();
  }

  /** A note stays for as long as much of the run is unknown. A job that has nothing to do with cards hears nothing of them. */
  #explain(problem: string | undefined, { names, isReserved }: Grant): void {
    const { rows } = this.#cards;
    const isInDriver = () => this.#alive.some(({ metered }) => metered?.['gpu.driverCores']);
    const isConcerned =
      rows.length > 0 || (isReserved && names.some((name) => /^(\d{1,3}$|GPU-|MIG-)/.test(name))) || isInDriver();
    const unknown = problem ? [] : rows.filter(({ latest }) => latest?.busy === null);
    const notes = [
      problem && isConcerned && `Its GPUs are not measured, since ${problem}. See whether nvidia-smi works.`,
      unknown.some(({ isInstance }) => isInstance) && INSTANCE,
      // Its job's other tasks may have the cards that it does not open.
      unknown.some(({ isInstance, latest }) => !isInstance && latest?.memoryBytes !== 0) && SHARED,
    ];
    const stays = rows.some((row) => row.seconds.unknown >= MATTERING_SHARE * heldSecondsOf(row));
    this.unavailable = [
      ...new Set([...(stays ? this.unavailable : []), ...notes.filter((note) => typeof note === 'string')]),
    ];
  }
}
