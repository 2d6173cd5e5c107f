// What must happen even if the starter is killed outright: no process stays stopped or held, no tool stays behind, a
// change on trial is taken back, and the server is told. A shell waits for the starter's end, and then carries out the
// last orders that it read.
import { writeFileSync } from 'node:fs';
import type { ProcessIdentity } from '@scansion/procfs';
import type { Family } from './family.ts';
import { startStandby } from './standby.ts';
import { watchdogScript } from './watchdog-script.ts';

/** What a command needs to find its server, and to trust it. */
const DELIVERY_VARIABLES = /^(SCANSION_(HOME|URL|TOKEN)|HOME|NODE_EXTRA_CA_CERTS|LD_LIBRARY_PATH)$/;

/** An order about one process. The verb gets its pid and start time, and then the words. */
export const orderFor = (verb: string, { pid, startTicks }: ProcessIdentity, ...words: (string | number)[]) =>
  [verb, pid, startTicks, ...words].join(':');

const deliveryVariables = () =>
  Object.entries(process.env).flatMap(([name, value]) => (DELIVERY_VARIABLES.test(name) ? `${name}=${value}` : []));

export class Watchdog {
  /** The job's private one, with the gates of held processes. These two are set before it stands. */
  directory = '/nonexistent';
  /** The watchdog has these as 3 and 4. */
  sharedFds: number[] = [];
  readonly #family: Family;
  readonly #verbs: string[] = [];
  /** By the name of the debt. A stopped process is continued before anything else is asked of it. */
  readonly #orders: Record<string, string[]> = { CONT: [], TERM: [], brief: [] };
  #deliveryCommand: string[] = [];
  #writeFd: number | undefined;

  constructor(family: Family) {
    this.#family = family;
  }

  /** A held process has copies of the starter's descriptors, and must close these, or the pipe would not end. */
  get descriptors(): number[] {
    return this.#writeFd === undefined ? [] : [this.#writeFd];
  }

  /** Replaces the list of those that are to get this signal. */
  order(signal: 'CONT' | 'TERM', targets: ProcessIdentity[]): void {
    this.#orders[signal] = targets.map((target) => orderFor(signal, target));
    if (targets.length > 0 || this.#writeFd !== undefined) this.stand();
  }

  /** For work that stops a process and continues it again. */
  cover<Result>(target: ProcessIdentity, work: () => Result): Result {
    this.#orders.brief = [orderFor('CONT', target)];
    this.stand();
    try {
      return work();
    } finally {
      this.#orders.brief = [];
      this.stand();
    }
  }

  /** Shell functions that orders may name. Add them before the job starts. */
  addVerbs(script: string): void {
    this.#verbs.push(script);
  }

  /** Replaces the orders of this debt. */
  owe(debt: string, orders: string[], mayStand = true): void {
    if (orders.join() === (this.#orders[debt] ?? []).join()) return;
    this.#orders[debt] = orders;
    if (mayStand || this.#writeFd !== undefined) this.stand();
  }

  /** The command that tells the server of the starter's death. Give it before the watchdog stands, and none at the end. */
  setDeliveryCommand(argv: string[]): void {
    this.#deliveryCommand = argv;
    if (this.#writeFd !== undefined) this.stand();
  }

  stand(): void {
    try {
      const delivers = this.#deliveryCommand.length > 0;
      this.#writeFd ??= startStandby(
        this.#family,
        watchdogScript(this.#verbs),
        [this.directory, ...this.#deliveryCommand],
        this.sharedFds,
        delivers ? deliveryVariables() : [],
      );
      writeFileSync(this.#writeFd, `${[...Object.values(this.#orders).flat(), delivers ? 'deliver' : ''].join(' ')}\n`);
    } catch {
      // With no shell, or a watchdog that was killed, all still works for as long as the starter lives.
    }
  }
}
