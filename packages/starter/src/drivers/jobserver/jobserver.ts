// `--jobserver N`: the starter owns the job's slots. GNU make takes a byte from a pipe for each task after its first,
// and GNU parallel reads its limit again whenever a file's time moves on.
import { constants, openSync, read, readlinkSync, renameSync, utimesSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { readDescriptors } from '@scansion/procfs';
import type { Launch, WatchedJob } from '../../monitor/meter.ts';
import { changeVariable } from '../../process/inheritance.ts';
import { makeFifo, openPipe, unreadBytes } from '../../process/libc.ts';
import type { Watchdog } from '../../process/watchdog.ts';
import { jobserverOf, withSlotFlags } from './makeflags.ts';
import { inheritedVariable, planOffer } from './offer.ts';

/** Clients differ on how MAKEFLAGS escapes any other character. */
const PLAIN_PATH = /^[\w/.-]+$/;

/** The watchdog has the pipe's end to write as 3, and one to read as 4. */
const WATCHDOG_VERBS = `give() { printf %s "$1" >&3; }
take() { dd bs=1 count="$1" <&4 3>&- & }
file_proven() { [ -f "$directory/jobs.proven" ] && mv "$directory/jobs.proven" "$directory/jobs"; }`;

const jobservers = new WeakMap<Launch, Jobserver>();

/** The job's one jobserver, which the first call offers to it. Undefined if it is to have none. */
export function jobserverFor({ launch, directory, watchdog }: WatchedJob): Jobserver | undefined {
  if (!launch?.slots || !directory) return undefined;
  if (!jobservers.has(launch)) {
    const jobserver = new Jobserver(launch.slots, directory, watchdog);
    jobserver.offerTo(launch);
    jobservers.set(launch, jobserver);
  }
  return jobservers.get(launch);
}

/** A fifo keeps its name if the starter dies. Where none can be made, /proc names an unnamed pipe. */
function openSlots(path: string): { readFd: number; writeFd: number; ownReadFd: number; path: string } {
  if (PLAIN_PATH.test(path) && makeFifo(path)) {
    // Open both ways, so that neither this nor the next waits for another end.
    const writeFd = openSync(path, constants.O_RDWR);
    return { writeFd, readFd: openSync(path, 'r'), ownReadFd: openSync(path, 'r'), path };
  }
  const pipe = openPipe();
  const named = `/proc/${process.pid}/fd/${pipe.readFd}`;
  return { ...pipe, ownReadFd: openSync(named, 'r'), path: named };
}

export class Jobserver {
  /** The slots that exist, in the pipe or held. */
  slots = 1;
  requested: number;
  /** What parallel's `--jobs` names. */
  readonly limitFile: string;
  /** make sets its end non-blocking and takes a token back at once, so `ownReadFd` is opened apart and waits its turn. */
  readonly #pipe: ReturnType<typeof openSlots>;
  /** What the pipe is called among a process's descriptors. */
  readonly #pipeName: string;
  readonly #watchdog: Watchdog;
  /** The count to go back to, while another is on trial. */
  #fallback: number | undefined;
  /** A job whose starter has died is not left with fewer slots than it was given, unless a trial has seen that through. */
  #leastSlots: number;
  #limitFileSeconds = Math.floor(Date.now() / 1000);
  #filed = { limit: 0, proven: 0 };
  #isReading = false;
  #isInherited = false;

  constructor(slots: number, directory: string, watchdog: Watchdog) {
    this.requested = this.#leastSlots = slots;
    this.#watchdog = watchdog;
    this.#pipe = openSlots(join(directory, 'slots'));
    watchdog.sharedFds = [this.#pipe.writeFd, this.#pipe.ownReadFd];
    watchdog.addVerbs(WATCHDOG_VERBS);
    watchdog.owe('limit-file', ['file_proven'], false);
    this.#pipeName = readlinkSync(`/proc/self/fd/${this.#pipe.readFd}`);
    this.limitFile = join(directory, 'jobs');
    this.step();
  }

  /** For a -j option that takes a file's name or a number. */
  get limit(): string {
    return this.#filed.limit ? this.limitFile : String(this.slots);
  }

  get hasLentSlots(): boolean {
    return unreadBytes(this.#pipe.readFd) < this.slots - 1;
  }

  isNamedIn(makeflags: string): boolean {
    const { readFd, writeFd, path } = this.#pipe;
    return [`${readFd},${writeFd}`, `fifo:${path}`].includes(jobserverOf(makeflags) ?? '');
  }

  /** Undefined if its descriptors cannot be read, as when it exits. */
  isHeldBy(pid: number): boolean | undefined {
    const names = [...readDescriptors(pid).values()];
    return names.length > 0 ? names.includes(this.#pipeName) : undefined;
  }

  /** Every process of the job may inherit the pipe, so only another descriptor of it shows use. */
  isOpenedBy(pid: number): boolean {
    const inherited = this.#isInherited ? [this.#pipe.readFd, this.#pipe.writeFd] : [];
    return [...readDescriptors(pid)].some(([fd, name]) => name === this.#pipeName && !inherited.includes(fd));
  }

  /** Adds what the job needs to find the slots. */
  offerTo({ inheritance, argv }: Launch): void {
    const make = planOffer(argv, inheritedVariable(inheritance, 'MAKEFLAGS'));
    const { readFd, writeFd, path } = this.#pipe;
    const ways = {
      descriptors: [`--jobserver-auth=${readFd},${writeFd}`],
      name: [`--jobserver-auth=fifo:${path}`],
      // make accepts the shortened option and prefers it, since it comes last. ninja passes over it.
      both: [`--jobserver-auth=fifo:${path}`, `--jobserver-aut=${readFd},${writeFd}`],
    };
    if (make !== 'none') {
      changeVariable(inheritance, 'MAKEFLAGS', (old) => withSlotFlags(old, [`-j${this.slots}`, ...ways[make]]));
    }
    this.#isInherited = make === 'descriptors' || make === 'both';
    if (this.#isInherited) inheritance.descriptors = [...inheritance.descriptors, readFd, writeFd];
    changeVariable(inheritance, 'SCANSION_JOBS', () => this.limit);
  }

  setFallback(slots: number | undefined): void {
    if (this.#fallback !== undefined) this.#leastSlots = Math.min(this.#leastSlots, slots ?? this.requested);
    this.#fallback = slots;
    this.step();
  }

  step(): void {
    const proven = this.#fallback ?? Math.max(this.#leastSlots, this.requested);
    this.#fileLimits(proven);
    if (this.requested > this.slots)
      this.slots += writeSync(this.#pipe.writeFd, '+'.repeat(this.requested - this.slots));
    const owed = proven - this.slots;
    this.#watchdog.owe('tokens', owed === 0 ? [] : [owed > 0 ? `give:${'+'.repeat(owed)}` : `take:${-owed}`], false);
    if (this.requested === this.slots || this.#isReading) return;
    this.#isReading = true;
    read(this.#pipe.ownReadFd, Buffer.alloc(this.slots - this.requested), (error, taken) => {
      this.#isReading = false;
      if (error) return;
      this.slots -= taken;
      // The request may have gone up again while the read waited.
      this.step();
    });
  }

  /** The watchdog moves the second file over the first, so it is the later of the two. */
  #fileLimits(proven: number): void {
    if (this.#filed.limit === this.requested && this.#filed.proven === proven) return;
    try {
      this.#file(this.limitFile, this.requested);
      this.#filed = { limit: this.requested, proven: 0 };
      this.#file(`${this.limitFile}.proven`, proven);
      this.#filed.proven = proven;
    } catch {
      // On a full disk the pipe still works, and the next step tries again.
    }
  }

  #file(path: string, limit: number): void {
    const draft = `${path}.new`;
    writeFileSync(draft, `${limit}\n`);
    // parallel compares whole seconds.
    utimesSync(draft, ++this.#limitFileSeconds, this.#limitFileSeconds);
    renameSync(draft, path);
  }
}
