import { bytesField, countsOf, readSmall } from './read.ts';

export function readUptimeSeconds(): number {
  return Number.parseFloat(readSmall('/proc/uptime') ?? '0');
}

export function readHostMemory(): { totalBytes: number; availableBytes: number } | undefined {
  const text = readSmall('/proc/meminfo') ?? '';
  const totalBytes = bytesField(text, 'MemTotal');
  const availableBytes = bytesField(text, 'MemAvailable');
  return totalBytes === undefined || availableBytes === undefined ? undefined : { totalBytes, availableBytes };
}

/** Turns the kernel's tick counters into each core's load since the last call. */
export class CoreLoadMeter {
  #before = new Map<number, { idle: number; all: number }>();

  /** The busy share of each core by its number. A core whose counters stood still or went back is left out. */
  measure(statText = readSmall('/proc/stat') ?? ''): Map<number, number> {
    const loads = new Map<number, number>();
    for (const [, cpu, counters = ''] of statText.matchAll(/^cpu(\d{1,9}) (.*)$/gm)) {
      // The counters past the eighth are guests' time, which the first two already hold.
      const ticks = countsOf(counters).slice(0, 8);
      const now = { idle: (ticks[3] ?? 0) + (ticks[4] ?? 0), all: ticks.reduce((sum, count) => sum + count, 0) };
      const before = this.#before.get(Number(cpu));
      this.#before.set(Number(cpu), now);
      if (!before || now.all <= before.all) continue;
      loads.set(Number(cpu), Math.min(1, Math.max(0, 1 - (now.idle - before.idle) / (now.all - before.all))));
    }
    return loads;
  }
}
