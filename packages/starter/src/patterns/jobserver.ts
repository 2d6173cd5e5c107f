// `--jobserver N`: the starter owns the job's slots. GNU make takes a byte from a pipe for each task after its first,
// and GNU parallel reads its limit again whenever a file's time moves on.
import { openSync, read, readlinkSync, renameSync, rmSync, utimesSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { readDescriptors } from '@scansion/procfs';
import type { Guard } from '../process/guard.ts';
import { changeVariable, type Inheritance } from '../process/inheritance.ts';
import { openPipe, unreadBytes } from '../process/libc.ts';

export class Jobserver {
  /** The slots that exist, in the pipe or held. */
  slots = 1;
  requested: number;
  /** What the pipe is called among a process's descriptors. */
  readonly pipeName: string;
  readonly #pipe = openPipe();
  /** make sets its end non-blocking and takes a token back at once, so ours is opened apart and waits its turn. */
  readonly #ownReadFd = openSync(`/proc/self/fd/${this.#pipe.readFd}`, 'r');
  readonly #limitFile: string;
  /** If the starter dies, nobody can tune the job any more, so the guard restores what it began with. */
  readonly #guard: Guard;
  readonly #givenSlots: number;
  #limitFileSeconds = Math.floor(Date.now() / 1000);
  #filedLimit = 0;
  #isReading = false;
  #guardedSlots = 0;

  constructor(slots: number, directory: string, guard: Guard) {
    this.requested = this.#givenSlots = slots;
    this.#guard = guard;
    guard.jobserverFd = this.#pipe.writeFd;
    this.pipeName = readlinkSync(`/proc/self/fd/${this.#pipe.readFd}`);
    this.#limitFile = join(directory, 'jobs');
    this.step();
  }

  get hasLentSlots(): boolean {
    return unreadBytes(this.#pipe.readFd) < this.slots - 1;
  }

  /** Every process of the job inherits the pipe, so only another descriptor of it shows use. */
  isOpenedBy(pid: number): boolean {
    return [...readDescriptors(pid).values()].filter((name) => name === this.pipeName).length > 2;
  }

  /** Adds what the job needs to find the slots. */
  offerTo(inheritance: Inheritance, command: readonly string[]): void {
    const { readFd, writeFd } = this.#pipe;
    // ninja reads only the `fifo:` form, which make before 4.4 refuses. cmake and meson may run either. So for them
    // the descriptors follow under a shortened name, which make accepts and prefers, and ninja passes over.
    const mayRunNinja = command.some((word) => /\b(ninja|cmake|meson)\b/.test(word));
    const option = mayRunNinja
      ? `--jobserver-auth=fifo:/proc/${process.pid}/fd/${readFd} --jobserver-aut`
      : '--jobserver-auth';
    const flags = ` -j${this.slots} ${option}=${readFd},${writeFd}`;
    // Variables follow ` -- `, and flags must come before them.
    changeVariable(inheritance, 'MAKEFLAGS', (old) => old.replace(/(?=(^| )-- )|$/, flags));
    const file = this.#limitFile.replace(/[^\w/.-]/g, '\\$&');
    changeVariable(inheritance, 'PARALLEL', (old) => `--jobs ${this.#filedLimit ? file : this.slots} ${old}`);
    inheritance.descriptors = [...inheritance.descriptors, readFd, writeFd];
  }

  step(): void {
    this.#fileLimit();
    if (this.requested > this.slots)
      this.slots += writeSync(this.#pipe.writeFd, '+'.repeat(this.requested - this.slots));
    if (this.#guardedSlots !== this.slots) this.#guard.oweTokens(this.#givenSlots - this.slots);
    this.#guardedSlots = this.slots;
    if (this.requested === this.slots || this.#isReading) return;
    this.#isReading = true;
    read(this.#ownReadFd, Buffer.alloc(this.slots - this.requested), (error, taken) => {
      this.#isReading = false;
      if (error) return;
      this.slots -= taken;
      // The request may have gone up again while the read waited.
      this.step();
    });
  }

  #fileLimit(): void {
    if (this.#filedLimit === this.requested) return;
    const given = `${this.#limitFile}.given`;
    try {
      this.#file(this.#limitFile, this.requested);
      if (this.requested < this.#givenSlots) this.#file(given, this.#givenSlots);
      else rmSync(given, { force: true });
      this.#filedLimit = this.requested;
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
