// What must happen even if the starter is killed outright: no process stays stopped or held, no tool stays behind, a
// change on trial is taken back, and the server is told. A shell waits for the starter's end, and then carries out the
// last orders that it read.
import { writeFileSync } from 'node:fs';
import type { ProcessIdentity } from '@scansion/procfs';
import type { Family } from './family.ts';
import { startStandby } from './standby.ts';
import { WATCHDOG_SCRIPT } from './watchdog-script.ts';

/** What a command needs to find its server, and to trust it. */
const MESSENGER_VARIABLES = /^(SCANSION_(HOME|URL|TOKEN)|HOME|NODE_EXTRA_CA_CERTS|LD_LIBRARY_PATH)$/;

type Debt = 'CONT' | 'TERM' | 'brief' | 'tokens' | 'steps' | 'pins';

export interface Pin {
  target: ProcessIdentity;
  threadId?: number;
  cpus: string;
}

const orderFor = (verb: string, { pid, startTicks }: ProcessIdentity, ...words: (string | number)[]) =>
  [verb, pid, startTicks, ...words].join(':');

const messengerVariables = () =>
  Object.entries(process.env).flatMap(([name, value]) => (MESSENGER_VARIABLES.test(name) ? `${name}=${value}` : []));

export class Watchdog {
  /** The job's private one, with the gates of held processes. These two are set before it stands. */
  directory = '/nonexistent';
  /** The ends to write and to read. */
  jobserverFds: number[] = [];
  readonly #family: Family;
  readonly #orders: Record<Debt, string[]> = { CONT: [], TERM: [], brief: [], tokens: [], steps: [], pins: [] };
  #messenger: string[] = [];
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

  /** Tokens to put into the jobserver's pipe, or if negative, to take out of it. */
  oweTokens(count: number): void {
    const order = count > 0 ? `give:${'+'.repeat(count)}` : `take:${-count}`;
    this.#owe('tokens', count === 0 ? [] : [order], false);
  }

  /** Steps by which to raise an xargs's count, or if negative, to lower it. */
  oweSteps(xargs: ProcessIdentity, steps: number, readsFile: boolean): void {
    const words = [steps > 0 ? 'USR1' : 'USR2', Math.abs(steps), readsFile ? 'file' : 'pipe'];
    this.#owe('steps', steps === 0 ? [] : [orderFor('turn', xargs, ...words)]);
  }

  /** The CPUs to give each of these processes, with its descendants; or with a `threadId`, that one thread. */
  owePins(pins: Pin[]): void {
    const order = ({ target, threadId, cpus }: Pin) =>
      threadId === undefined ? orderFor('pin', target, cpus) : orderFor('pin-thread', target, threadId, cpus);
    this.#owe('pins', pins.map(order));
  }

  #owe(debt: Debt, orders: string[], mayStand = true): void {
    if (orders.join() === this.#orders[debt].join()) return;
    this.#orders[debt] = orders;
    if (mayStand || this.#writeFd !== undefined) this.stand();
  }

  /** The command that tells the server of the starter's death. Give it before the watchdog stands, and none at the end. */
  setMessenger(argv: string[]): void {
    this.#messenger = argv;
    if (this.#writeFd !== undefined) this.stand();
  }

  stand(): void {
    try {
      const tells = this.#messenger.length > 0;
      this.#writeFd ??= startStandby(
        this.#family,
        WATCHDOG_SCRIPT,
        [this.directory, ...this.#messenger],
        this.jobserverFds,
        tells ? messengerVariables() : [],
      );
      writeFileSync(this.#writeFd, `${[...Object.values(this.#orders).flat(), tells ? 'tell' : ''].join(' ')}\n`);
    } catch {
      // With no shell, or a watchdog that was killed, all still works for as long as the starter lives.
    }
  }
}
