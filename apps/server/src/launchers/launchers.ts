// Loads the launchers of the list, each from the folder of its name.

import { EventEmitter } from 'node:events';
import { offeredHostsIn, summariseDomain } from '@scansion/pool/domains';
import { taskCountOf } from '@scansion/pool/match';
import { type DomainOffer, type HostList, LAUNCHERS, type LauncherName } from '@scansion/protocol';
import { registerHooks, trackerOf } from '../jobs/launcher-hooks.ts';
import type { Ledger } from '../jobs/ledger.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { Launcher, LauncherContext, LauncherKind } from './launcher.ts';

/** The build bundles every folder that this can name. */
const importKind = async (name: LauncherName): Promise<LauncherKind> => (await import(`./${name}/index.ts`)).kind;

/** Call it before any job is read from the store. */
export async function registerLaunchers(): Promise<void> {
  for (const name of LAUNCHERS) registerHooks(name, await importKind(name));
}

export class Launchers extends EventEmitter<{ changed: [] }> {
  readonly #byName = {} as Record<LauncherName, Launcher>;

  readonly #ledger: Ledger;

  private constructor(ledger: Ledger) {
    super();
    this.#ledger = ledger;
  }

  static async load(parts: Omit<LauncherContext, 'announce' | 'launchers'>): Promise<Launchers> {
    const launchers = new Launchers(parts.ledger);
    const context = { ...parts, launchers, announce: () => launchers.emit('changed') };
    for (const name of LAUNCHERS) launchers.#byName[name] = await (await importKind(name)).load(context);
    return launchers;
  }

  get all(): Launcher[] {
    return Object.values(this.#byName);
  }

  named(name: LauncherName): Launcher {
    return this.#byName[name];
  }

  /** Undefined for a job that was not submitted. */
  of({ pool }: Snapshot): Launcher | undefined {
    return pool && this.named(trackerOf(pool)?.name ?? 'pool');
  }

  /** As last known. */
  get hosts(): HostList {
    return Object.assign({}, ...this.all.map((launcher) => launcher.listHosts()));
  }

  /** What this domain has for its own jobs, or with `conditions` for a peer's. */
  ownOffer(conditions: string[] = [], limit: DomainOffer['limit'] = null): DomainOffer {
    const active = [...this.#ledger.queued.values(), ...this.#ledger.running.values()].flatMap(({ job, pool }) =>
      pool ? { ...pool, state: job.state, launcher: trackerOf(pool)?.name ?? 'pool' } : [],
    );
    const queues = [...offeredHostsIn(this.hosts, conditions, Date.now())].map(([launcher, hosts]) => {
      const own = active.filter((job) => job.launcher === launcher);
      const waiting = own.filter(({ state, placement }) => state === 'queued' && !placement?.host);
      const times = own.flatMap(({ predicted }) => predicted?.seconds?.expected ?? []);
      return {
        ...{ launcher, hosts },
        waitingCores: waiting.reduce((sum, { spec, allocation }) => sum + taskCountOf(spec) * allocation.cores, 0),
        typicalSeconds: times.length > 0 ? times.reduce((sum, seconds) => sum + seconds) / times.length : null,
      };
    });
    return summariseDomain(queues, limit);
  }

  async freshHosts(): Promise<HostList> {
    await Promise.all(this.all.map((launcher) => launcher.refreshHosts?.()));
    return this.hosts;
  }
}
