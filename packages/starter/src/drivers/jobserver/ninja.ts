// ninja as a farm.
import { availableParallelism } from 'node:os';
import { readIfAlive, type Stat } from '@scansion/procfs';
import type { Obstacle } from '../farms/master.ts';
import { programHas } from './offer.ts';
import { SlotMaster } from './slot-master.ts';

const NO_CLIENT: Obstacle = {
  reason: 'no-jobserver-client',
  advice:
    'This ninja has no jobserver client, which came with ninja 1.13, so it cannot be tuned while it runs. Next time, run it with -j {value}.',
};

export const isNinja = ({ name, forkedOnly }: Stat) => /^ninja(-build)?$/.test(name) && !forkedOnly;

export class Ninja extends SlotMaster {
  readonly program = 'ninja';
  readonly #isClient = programHas(`/proc/${this.process.stat.pid}/exe`, '--jobserver-') !== false;

  /** ninja's own guess. */
  protected get usualWorkers(): number {
    const cores = availableParallelism();
    return cores + (cores > 2 ? 2 : 1);
  }

  protected override get hasOtherJobserver(): boolean {
    return this.#isClient && super.hasOtherJobserver;
  }

  override get obstacle(): Obstacle {
    return this.#isClient ? super.obstacle : NO_CLIENT;
  }

  /** It opens the pipe only once it has read its build file. Kitware's ninja keeps to the descriptors that it was given. */
  override inspect(): boolean {
    const { offered } = this;
    if (this.obeys || !offered || !this.#isClient || this.hasOwnLimit) return this.obeys;
    this.obeys = offered.isOpenedBy(this.process.stat.pid) || offered.hasLentSlots;
    return this.obeys;
  }

  listTasks(): { tasks: number[] } {
    return { tasks: readIfAlive(this.process.stat) ? this.children.list(this.process.stat.pid) : [] };
  }
}
