// The processes that we stopped, and at whose asking. One that someone else stopped is not ours to continue.
import { identityKey, type ProcessIdentity, signalProcess } from '@scansion/procfs';
import type { Watchdog } from './watchdog.ts';

interface Pause {
  identity: ProcessIdentity;
  askers: Set<object>;
}

export class Pauses {
  readonly #watchdog: Watchdog;
  /** In the order of stopping. */
  readonly #stopped = new Map<string, Pause>();

  constructor(watchdog: Watchdog) {
    this.#watchdog = watchdog;
  }

  has(identity: ProcessIdentity): boolean {
    return this.#stopped.has(identityKey(identity));
  }

  stop(identities: ProcessIdentity[], asker: object): void {
    for (const identity of identities) {
      const pause = this.#stopped.get(identityKey(identity)) ?? { identity, askers: new Set() };
      this.#stopped.set(identityKey(identity), pause);
      pause.askers.add(asker);
    }
    // The watchdog hears first, so that no process is ever stopped without its knowing.
    this.#tellWatchdog();
    for (const identity of identities) signalProcess(identity, 'SIGSTOP');
  }

  /** By default, all that we stopped. */
  continue(identities = this.#identities()): void {
    // Children first, so that no parent wakes to find a child stopped.
    for (const identity of identities.toReversed()) {
      signalProcess(identity, 'SIGCONT');
      this.#stopped.delete(identityKey(identity));
    }
    this.#tellWatchdog();
  }

  /** Continues what this asker alone kept stopped. */
  withdraw(asker: object): void {
    const freed = [...this.#stopped.values()].filter(({ askers }) => askers.delete(asker) && askers.size === 0);
    if (freed.length > 0) this.continue(freed.map(({ identity }) => identity));
  }

  #identities(): ProcessIdentity[] {
    return [...this.#stopped.values()].map(({ identity }) => identity);
  }

  #tellWatchdog(): void {
    this.#watchdog.order('CONT', this.#identities().reverse());
  }
}
