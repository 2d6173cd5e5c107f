import { type CpuTicks, readCpuTicks } from './activity.ts';
import { bytesField, readSmall } from './read.ts';

export function readUptimeSeconds(): number {
  return Number.parseFloat(readSmall('/proc/uptime') ?? '0');
}

export function readHostMemory(): { totalBytes: number; availableBytes: number } | undefined {
  const text = readSmall('/proc/meminfo') ?? '';
  const totalBytes = bytesField(text, 'MemTotal');
  const availableBytes = bytesField(text, 'MemAvailable');
  return totalBytes === undefined || availableBytes === undefined ? undefined : { totalBytes, availableBytes };
}

/** All that is in memfds, shared mappings and tmpfs files. */
export function readHostSharedBytes(): number {
  return bytesField(readSmall('/proc/meminfo') ?? '', 'Shmem') ?? 0;
}

/** Turns the kernel's tick counters into each core's load since the last call. */
export class CoreLoadMeter {
  #before = new Map<number, CpuTicks>();

  /** The busy share of each core by its number. A core whose counters stood still or went back is left out. */
  measure(statText = readSmall('/proc/stat') ?? ''): Map<number, number> {
    const loads = new Map<number, number>();
    for (const [cpu, now] of readCpuTicks(statText)) {
      const before = this.#before.get(cpu);
      this.#before.set(cpu, now);
      if (!before || now.all <= before.all) continue;
      loads.set(cpu, Math.min(1, Math.max(0, 1 - (now.idle - before.idle) / (now.all - before.all))));
    }
    return loads;
  }
}
