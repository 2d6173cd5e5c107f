// Creating, pausing, continuing and ending the job's processes. Every signal goes to one checked pid, never to a group.
import { constants } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type ProcessIdentity, readIfAlive, readStat, signalProcess } from '@scansion/procfs';
import { Refusal } from '@scansion/protocol';
import type { Executable } from './command.ts';
import type { Family } from './family.ts';
import type { Inheritance } from './inheritance.ts';
import { type Held, type Launch, launchHeld } from './launch.ts';
import { setOpenFilesLimit } from './libc.ts';

const TERM_GRACE_MS = 5000;
/** Each held process occupies one of Node's four worker threads. */
const MOST_HELD = 2;

const keyOf = ({ pid, startTicks }: ProcessIdentity) => `${pid}:${startTicks}`;

export class ProcessControl {
  readonly #family: Family;
  readonly #inheritance: Inheritance;
  readonly #held = new Map<number, Held>();
  readonly #attached = new Map<number, ProcessIdentity>();
  /** What we stopped, in order. A process that someone else stopped is not ours to continue. */
  readonly #stopped = new Map<string, ProcessIdentity>();
  #launches: Promise<unknown> = Promise.resolve();
  #gates = 0;

  constructor(family: Family, inheritance: Inheritance) {
    this.#family = family;
    this.#inheritance = inheritance;
  }

  /** Creates a process that waits for `continue`. */
  create(executable: Executable, tdp: { path: string; directory: string } | undefined, streams: Map<number, number>) {
    const { environment, descriptors, ignoresHangup, openFilesLimit } = this.#inheritance;
    const launch: Launch = {
      ...executable,
      environment: tdp ? [...environment, Buffer.from(`SCANSION_TDP=${tdp.path}`)] : environment,
      descriptors: new Map([...streams, ...descriptors.map((fd) => [fd, fd] as const)]),
      ignoredSignals: ignoresHangup ? [constants.signals.SIGHUP] : [],
    };
    const created = this.#launches.then(async () => {
      if (this.#held.size >= MOST_HELD) {
        throw new Refusal('too-large', `At most ${MOST_HELD} created processes wait at once. Continue one first.`);
      }
      const held = await launchHeld(launch, tdp && join(tdp.directory, `gate-${++this.#gates}`));
      if (openFilesLimit) setOpenFilesLimit(held.pid, openFilesLimit);
      this.#held.set(held.pid, held);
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

  pause(pid?: number): void {
    if (pid !== undefined) {
      if (!this.#held.has(pid)) this.#stop(this.#find(pid));
      return;
    }
    // A process may fork between being listed and being stopped.
    for (let round = 0; round < 10; round++) {
      const running = this.#family.members().filter((stat) => stat.state !== 'T');
      const fresh = running.filter((stat) => round === 0 || !this.#stopped.has(keyOf(stat)));
      if (fresh.length === 0) return;
      for (const stat of fresh) this.#stop(stat);
    }
  }

  async continue(pid?: number): Promise<void> {
    const held = pid === undefined ? undefined : this.#held.get(pid);
    if (held) return this.#release(held);
    // Children first, so that no parent wakes to find a child stopped.
    for (const identity of pid === undefined ? [...this.#stopped.values()].reverse() : [this.#find(pid)]) {
      signalProcess(identity, 'SIGCONT');
      this.#stopped.delete(keyOf(identity));
    }
  }

  /** TERM, then KILL for whatever outlasts the grace. */
  async terminate(main: ProcessIdentity): Promise<void> {
    const startedAt = performance.now();
    const told = new Set<string>();
    // A child is missed while it passes from a dying parent to the starter, so one empty list is not the end.
    for (let emptyLists = 0; emptyLists < 2; ) {
      const members = this.#family.members();
      emptyLists = members.length === 0 ? emptyLists + 1 : 0;
      const waitedMs = performance.now() - startedAt;
      if (waitedMs > 2 * TERM_GRACE_MS) return;
      // While the main process lives, the processes that it starts now may be its cleanup.
      const spareNew = told.size > 0 && readIfAlive(main) !== undefined;
      for (const stat of members) {
        if (waitedMs > TERM_GRACE_MS) signalProcess(stat, 'SIGKILL');
        else if (!spareNew && !told.has(keyOf(stat))) {
          told.add(keyOf(stat));
          signalProcess(stat, 'SIGTERM');
          signalProcess(stat, 'SIGCONT');
        }
      }
      await delay(25);
    }
  }

  /** Leaves nothing stopped or held behind. */
  async close(): Promise<void> {
    for (const pid of this.#held.keys()) {
      const stat = readStat(pid);
      if (stat?.parentPid === process.pid) signalProcess(stat, 'SIGKILL');
    }
    await this.continue();
  }

  async #release(held: Held): Promise<void> {
    this.#held.delete(held.pid);
    // Twice, since a brief process may end before the release is seen to.
    this.#family.noteLaunch();
    await held.release().finally(() => this.#family.held.delete(held.pid));
    this.#family.noteLaunch();
  }

  #stop(identity: ProcessIdentity): void {
    if (signalProcess(identity, 'SIGSTOP')) this.#stopped.set(keyOf(identity), identity);
  }

  #find(pid: number): ProcessIdentity {
    const found = this.#family.members().find((stat) => stat.pid === pid) ?? this.#attached.get(pid);
    if (found && readIfAlive(found)) return found;
    throw new Refusal('not-found', `Process ${pid} is not running in this job. Attach to it first.`);
  }
}
