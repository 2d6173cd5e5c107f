import { EventEmitter } from 'node:events';
import { hostname } from 'node:os';
import { CoreLoadMeter, readHostMemory } from '@scansion/procfs';
import type { HostNow } from '@scansion/protocol';

const ROWS_KEPT = 120;

/** The recent load of the server's own host. Without /proc it has no rows and no memory. */
export class HostWatch extends EventEmitter<{ measured: [] }> {
  readonly #meter = new CoreLoadMeter();
  readonly #timer = setInterval(() => this.#measure(), 1000).unref();
  #now: HostNow = { name: hostname(), coreLoads: [], memory: readHostMemory() ?? null };

  constructor() {
    super();
    this.#meter.measure();
  }

  get now(): HostNow {
    return this.#now;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #measure(): void {
    const row = [...this.#meter.measure().values()].map((load) => Math.round(load * 100) / 100);
    const coreLoads = row.length > 0 ? [...this.#now.coreLoads, row].slice(-ROWS_KEPT) : this.#now.coreLoads;
    this.#now = { ...this.#now, coreLoads, memory: readHostMemory() ?? null };
    this.emit('measured');
  }
}
