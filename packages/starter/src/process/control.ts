// Creating, pausing, continuing and ending the job's processes. Every signal goes to one checked pid, never to a group.
import { constants } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import {
  identityKey,
  type ProcessIdentity,
  readIfAlive,
  readSignals,
  readStat,
  type Stat,
  signalProcess,
} from '@scansion/procfs';
import { Refusal } from '@scansion/protocol';
import type { Executable } from './command.ts';
import { type Family, readLiveChildren, withDescendants } from './family.ts';
import { type Inheritance, launchSettingsOf } from './inheritance.ts';
import { type Held, type Launch, launchHeld } from './launch.ts';
import { setOpenFilesLimit } from './libc.ts';
import { Pauses } from './pauses.ts';
import { Watchdog } from './watchdog.ts';

const TERM_GRACE_MS = 5000;
/** Each held process occupies one of Node's four worker threads. */
const MOST_HELD = 2;

interface Waiting extends Held {
  /** Who created it, unless the starter did. */
  asker: object | undefined;
  released?: Promise<void>;
}

export class ProcessControl {
  readonly watchdog: Watchdog;
  /** Called with each created process while it is held. */
  onCreated = (_pid: number) => {};
  readonly #family: Family;
  readonly #inheritance: Inheritance;
  readonly #held = new Map<number, Waiting>();
  readonly #attached = new Map<number, ProcessIdentity>();
  readonly #pauses: Pauses;
  #isClosed = false;
  #launches: Promise<unknown> = Promise.resolve();
  #gates = 0;

  constructor(family: Family, inheritance: Inheritance) {
    this.#family = family;
    this.#inheritance = inheritance;
    this.watchdog = new Watchdog(family);
    this.#pauses = new Pauses(this.watchdog);
  }

  /** Creates a process that waits for `continue`. */
  create(
    executable: Executable,
    tdp: { path: string; directory: string } | undefined,
    streams: Map<number, number>,
    asker?: object,
  ) {
    const { openFilesLimit } = this.#inheritance;
    const { environment, descriptors, ...signals } = launchSettingsOf(this.#inheritance);
    const launch: Launch = {
      ...executable,
      environment: tdp ? [...environment, Buffer.from(`SCANSION_TDP=${tdp.path}`)] : environment,
      descriptors: new Map([...streams, ...descriptors]),
      ...signals,
    };
    const created = this.#launches.then(async () => {
      this.#requireOpen();
      if (this.#held.size >= MOST_HELD) {
        throw new Refusal('too-large', `At most ${MOST_HELD} created processes wait at once. Continue one first.`);
      }
      if (tdp) this.watchdog.directory = tdp.directory;
      this.watchdog.stand();
      const gate = tdp && join(tdp.directory, `gate-${++this.#gates}`);
      const held = await launchHeld({ ...launch, closes: this.watchdog.descriptors }, gate);
      if (openFilesLimit) setOpenFilesLimit(held.pid, openFilesLimit);
      this.onCreated(held.pid);
      this.#held.set(held.pid, { ...held, asker });
      this.#family.held.add(held.pid);
      return { pid: held.pid, exit: this.#family.exitOf(held.pid) };
    });
    this.#launches = created.catch(() => {});
    return created;
  }

  /** Lets tools pause and continue a process outside the job. It is not measured, and never ended. */
  attach(pid: number): void {
    const stat = readStat(pid);
    if (!stat || pid === process.pid) throw new Refusal('not-found', `There is no process ${pid} to attach to.`);
    try {
      process.kill(pid, 0);
    } catch {
      throw new Refusal('forbidden', `Process ${pid} is another user's. Attach only to your own.`);
    }
    this.#attached.set(pid, stat);
  }

  pause(pid: number | undefined, asker: object): void {
    this.#requireOpen();
    if (pid !== undefined) {
      this.#pauses.stop([this.#find(pid)], asker);
      return;
    }
    // A process may fork between being listed and being stopped.
    for (let round = 0; round < 10; round++) {
      const fresh = this.#everyone().filter((stat) => (this.#pauses.has(stat) ? round === 0 : stat.state !== 'T'));
      if (fresh.length === 0) return;
      this.#pauses.stop(fresh, asker);
    }
  }

  async continue(pid?: number): Promise<void> {
    if (pid === undefined) return this.#pauses.continue();
    const identity = this.#find(pid);
    if (!this.#held.has(pid) || this.#pauses.has(identity)) this.#pauses.continue([identity]);
    await this.release(pid);
  }

  /** Opens a created process's gate, and settles once its program runs. A pause still holds. */
  async release(pid: number): Promise<void> {
    const held = this.#held.get(pid);
    if (!held) return;
    // Twice, since a brief process may end before the release is seen to.
    this.#family.noteLaunch();
    held.released ??= held.release().finally(() => {
      this.#held.delete(pid);
      this.#family.held.delete(pid);
      this.#family.noteLaunch();
    });
    await held.released;
  }

  /** Continues what only this asker kept waiting. */
  withdraw(asker: object): void {
    this.#pauses.withdraw(asker);
    if (this.#isClosed) return;
    for (const held of this.#held.values()) if (held.asker === asker) this.release(held.pid).catch(() => {});
  }

  /** Continues the job's processes that were stopped, or are about to be, without our being asked. */
  wakeStrays(): void {
    if (this.#isClosed) return;
    const isStopping = ({ pid }: Stat) =>
      readSignals(pid)?.pending(constants.signals.SIGSTOP) || readStat(pid)?.state === 'T';
    this.#pauses.continue(this.#everyone().filter((stat) => !this.#pauses.has(stat) && isStopping(stat)));
  }

  /** TERM, then KILL for whatever outlasts the grace. */
  async terminate(main: ProcessIdentity): Promise<void> {
    const startedAt = performance.now();
    const told = new Set<string>();
    // A child is missed while it passes from a dying parent to the starter, so one empty list is not the end.
    for (let emptyLists = 0; emptyLists < 2; ) {
      const members = this.#everyone();
      emptyLists = members.length === 0 ? emptyLists + 1 : 0;
      const waitedMs = performance.now() - startedAt;
      if (waitedMs > 2 * TERM_GRACE_MS) return;
      // While the main process lives, the processes that it starts now may be its cleanup.
      const spareNew = told.size > 0 && readIfAlive(main) !== undefined;
      for (const stat of members) {
        if (waitedMs > TERM_GRACE_MS) signalProcess(stat, 'SIGKILL');
        else if (!spareNew && !told.has(identityKey(stat))) {
          told.add(identityKey(stat));
          signalProcess(stat, 'SIGTERM');
          signalProcess(stat, 'SIGCONT');
        }
      }
      await delay(25);
    }
  }

  /** Leaves nothing stopped or held behind. */
  close(): void {
    this.#isClosed = true;
    for (const stat of this.#heldProcesses()) signalProcess(stat, 'SIGKILL');
    this.#pauses.continue();
  }

  #requireOpen(): void {
    if (this.#isClosed) throw new Refusal('conflict', 'The job has ended.');
  }

  #heldProcesses(): Stat[] {
    return readLiveChildren([...this.#held.keys()]);
  }

  #everyone(): Stat[] {
    // One that is being released may have started children already.
    return [...withDescendants(this.#heldProcesses()), ...this.#family.members()];
  }

  #find(pid: number): ProcessIdentity {
    const found = this.#everyone().find((stat) => stat.pid === pid) ?? this.#attached.get(pid);
    if (found && readIfAlive(found)) return found;
    throw new Refusal('not-found', `Process ${pid} is not running in this job. Attach to it first.`);
  }
}
