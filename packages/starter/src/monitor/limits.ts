// The limits that the job's cgroups set, and how hard it runs into them.
import {
  findCgroups,
  findMemoryLimit,
  findMemoryPressure,
  readLimitHits,
  readMemoryRoom,
  readQuotaCores,
  readStallSeconds,
  readThrottling,
} from '@scansion/procfs';
import type { MetricValues } from '@scansion/protocol';

/** Jobs seldom move between cgroups, and finding them means reading the mount table. */
const LOOKS_PER_LOOKUP = 30;
/** A wrapper may move the job at its start. */
const EARLY_LOOKUPS = new Set([1, 4]);

export class LimitMeter {
  quotaCores = Infinity;
  #cpuGroups: string[] = [];
  #memoryLimit: ReturnType<typeof findMemoryLimit>;
  #limitedGroups: string[] = [];
  #limitHits = 0;
  #pressureFile = '';
  #looks = 0;
  #throttling: ReturnType<typeof readThrottling> | undefined;
  #stallSeconds: number | undefined;

  /** `pid` is a process that does the work. */
  look(pid: number): void {
    if (this.#looks % LOOKS_PER_LOOKUP === 0 || EARLY_LOOKUPS.has(this.#looks)) this.#lookUp(pid);
    this.#looks++;
    this.quotaCores = readQuotaCores(this.#cpuGroups);
  }

  measure(seconds: number): MetricValues {
    const values: MetricValues = {};
    const throttling = this.quotaCores < Infinity ? readThrottling(this.#cpuGroups) : undefined;
    if (throttling && this.#throttling) {
      const periods = Math.max(1, throttling.periods - this.#throttling.periods);
      values['cpu.throttledShare'] = toShare((throttling.throttled - this.#throttling.throttled) / periods);
    }
    const stallSeconds = readStallSeconds(this.#pressureFile);
    if (stallSeconds !== undefined && this.#stallSeconds !== undefined) {
      values['memory.stallShare'] = toShare((stallSeconds - this.#stallSeconds) / seconds);
    }
    if (this.#memoryLimit) {
      const hits = readLimitHits(this.#memoryLimit.group);
      values['memory.limitBytes'] = this.#memoryLimit.bytes;
      values['memory.limitHitsPerSecond'] = Math.max(0, hits - this.#limitHits) / seconds;
      this.#limitHits = hits;
      const roomBytes = readMemoryRoom(this.#limitedGroups);
      if (roomBytes < Infinity) values['memory.roomBytes'] = roomBytes;
    }
    [this.#throttling, this.#stallSeconds] = [throttling, stallSeconds];
    return values;
  }

  #lookUp(pid: number): void {
    const [cpuGroups, memoryGroups] = [findCgroups(pid, 'cpu'), findCgroups(pid, 'memory')];
    // It has just exited.
    if (cpuGroups.length + memoryGroups.length === 0) return;
    this.#cpuGroups = cpuGroups;
    this.#limitedGroups = memoryGroups.filter((group) => findMemoryLimit([group]));
    const limit = findMemoryLimit(this.#limitedGroups);
    if (limit && limit.group !== this.#memoryLimit?.group) this.#limitHits = readLimitHits(limit.group);
    this.#memoryLimit = limit;
    const pressureFile = findMemoryPressure(memoryGroups);
    if (pressureFile !== this.#pressureFile) this.#stallSeconds = readStallSeconds(pressureFile);
    this.#pressureFile = pressureFile;
  }
}

const toShare = (value: number) => Math.min(1, Math.max(0, value));
