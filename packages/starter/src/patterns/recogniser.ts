// Finds the job's farm: the outermost xargs in its tree, and the next one when that ends.
import { basename } from 'node:path';
import { hasExited } from '@scansion/procfs';
import type { Knob, MetricValues } from '@scansion/protocol';
import type { WatchedProcess } from '../monitor/tree.ts';
import { XargsFarm } from './xargs-farm.ts';
import { parseXargsOptions } from './xargs-options.ts';

function isXargs({ stat, argv }: WatchedProcess): boolean {
  return stat.name === 'xargs' && basename(argv[0] ?? '') === 'xargs' && !stat.forkedOnly && !hasExited(stat);
}

/** Of `xargs dirname | xargs -P 4 work`, the one with -P is the farm. */
function choose(processes: WatchedProcess[]): WatchedProcess | undefined {
  const candidates = processes.filter(isXargs);
  return candidates.find(({ argv }) => parseXargsOptions(argv).workers !== undefined) ?? candidates[0];
}

export class FarmRecogniser {
  readonly #put: (attribute: string, value: unknown) => void;
  #farm: XargsFarm | undefined;
  #knob: Knob | undefined;
  #generation = 0;

  constructor(put: (attribute: string, value: unknown) => void) {
    this.#put = put;
  }

  look(processes: WatchedProcess[], usableCores: number): void {
    const current = this.#farm?.master;
    const stays = current && this.#farm?.knob && processes.includes(current) && isXargs(current);
    const master = stays ? current : choose(processes);
    if (master !== current) {
      this.close();
      this.#farm = master && new XargsFarm(master, () => this.#publish());
      this.#generation++;
    }
    this.#farm?.look(processes, usableCores);
    this.#publish();
  }

  request(workers: number): void {
    this.#farm?.request(workers);
  }

  take(): MetricValues {
    const values = this.#farm?.take() ?? {};
    return 'farm.cpuCores' in values ? { ...values, 'farm.generation': this.#generation } : {};
  }

  close(): void {
    this.#farm?.close();
  }

  #publish(): void {
    if (this.#farm) this.#put('pattern', this.#farm.pattern);
    this.#knob = this.#farm?.knob ?? (this.#knob && { ...this.#knob, available: false });
    if (this.#knob) this.#put('knob.workers', this.#knob);
  }
}
