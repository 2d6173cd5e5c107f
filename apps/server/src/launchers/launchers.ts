// Loads the launchers of the list, each from the folder of its name.
import { EventEmitter } from 'node:events';
import { type HostList, LAUNCHERS, type LauncherName } from '@scansion/protocol';
import { registerHooks, trackerOf } from '../jobs/launcher-hooks.ts';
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

  static async load(parts: Omit<LauncherContext, 'announce'>): Promise<Launchers> {
    const launchers = new Launchers();
    const context = { ...parts, announce: () => launchers.emit('changed') };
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

  async freshHosts(): Promise<HostList> {
    await Promise.all(this.all.map((launcher) => launcher.refreshHosts?.()));
    return this.hosts;
  }
}
