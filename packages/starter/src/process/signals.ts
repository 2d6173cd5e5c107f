// The job gets each signal once. It shares the starter's process group, so it already has what a terminal sent
// to that group, and lacks what was sent to the starter alone.
import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { type ProcessIdentity, readIfAlive, readSignals, readStat, signalProcess } from '@scansion/procfs';
import type { Family } from './family.ts';
import { ignoreSignal, openPipe } from './libc.ts';

export const ENDING = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;
const OTHERS = ['SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGVTALRM', 'SIGXCPU', 'SIGIO', 'SIGPWR', 'SIGABRT'] as const;
type Forwarded = (typeof ENDING | typeof OTHERS)[number];

/** Slurm signals a step's processes one by one, so the witness may get its signal a moment after the starter. */
const SETTLE_MS = 10;

/** Under `nohup`, a hangup is ignored again, as it was before Node began. */
export function hearSignals(names: readonly Forwarded[], ignoresHangup: boolean, hear: (name: Forwarded) => void) {
  for (const name of names) {
    if (name === 'SIGHUP' && ignoresHangup) ignoreSignal(constants.signals.SIGHUP);
    else process.on(name, () => hear(name));
  }
}

/** An idle process in our group with every signal blocked. What is pending on it was sent to the whole group. */
function startWitness(family: Family) {
  const { readFd, writeFd } = openPipe();
  const nowhere = openSync('/dev/null', 'w');
  const pid = family.startCat(readFd, nowhere);
  closeSync(readFd);
  closeSync(nowhere);
  return { signals: () => (pid === undefined ? undefined : readSignals(pid)), dismiss: () => closeSync(writeFd) };
}

export class SignalRelay {
  /** Called after a signal that asks the job to end. */
  onEnding = () => {};
  readonly #family: Family;
  readonly #received = new Set<Forwarded>();
  readonly #unsent = new Set<Forwarded>();
  #witness: ReturnType<typeof startWitness>;
  #job: ProcessIdentity | undefined;

  constructor(family: Family, ignoresHangup: boolean) {
    this.#family = family;
    this.#witness = startWitness(family);
    hearSignals([...ENDING, ...OTHERS], ignoresHangup, (name) => this.#receive(name));
  }

  /** Signals that came before the job existed reach it now. */
  forwardTo(job: ProcessIdentity): void {
    this.#job = job;
    for (const name of this.#unsent) {
      signalProcess(job, name);
      if (!this.#received.has(name)) this.#unsent.delete(name);
    }
  }

  #receive(name: Forwarded): void {
    if (!this.#job) this.#unsent.add(name);
    if (this.#received.size === 0) setTimeout(() => this.#settle(), SETTLE_MS);
    this.#received.add(name);
  }

  #settle(): void {
    const names = [...this.#received];
    this.#received.clear();
    const witnessed = this.#witness.signals();
    const sentToGroup = names.filter((name) => witnessed?.pending(constants.signals[name]));
    if (sentToGroup.length > 0) {
      this.#witness.dismiss();
      this.#witness = startWitness(this.#family);
    }
    const job = this.#job && readIfAlive(this.#job);
    const sharesGroup = job?.groupId === readStat(process.pid)?.groupId;
    for (const name of names) {
      const has = this.#unsent.has(name) || (sharesGroup && sentToGroup.includes(name));
      if (job && !has) signalProcess(job, name);
      if (job) this.#unsent.delete(name);
    }
    if (ENDING.some((name) => names.includes(name))) this.onEnding();
  }
}
