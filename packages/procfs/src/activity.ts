// The host's counters of work done. Each only grows, until its device is removed or comes back.
import { readFileSync } from 'node:fs';
import { attempt, countOf, countsOf, readSmall } from './read.ts';

/** These files come a page at a time. */
const readWhole = (path: string) => attempt(() => readFileSync(path, 'latin1')) ?? '';

/** Time that a hypervisor took is neither busy nor idle. Time spent waiting for a disk is idle. */
export type CpuTicks = Record<'busy' | 'idle' | 'all', number>;

export function readCpuTicks(text = readWhole('/proc/stat')): Map<number, CpuTicks> {
  const ticks = new Map<number, CpuTicks>();
  for (const [, cpu, counters = ''] of text.matchAll(/^cpu(\d{1,9}) (.*)$/gm)) {
    // The counters past the eighth are guests' time, which the first two already hold.
    const [user = 0, nice = 0, system = 0, idle = 0, iowait = 0, irq = 0, softirq = 0, steal = 0] = countsOf(counters);
    const busy = user + nice + system + irq + softirq;
    ticks.set(Number(cpu), { busy, idle: idle + iowait, all: busy + idle + iowait + steal });
  }
  return ticks;
}

/** By disk, the time in which it had requests under way. */
export function readDiskSeconds(text = readWhole('/proc/diskstats')): Map<string, number> {
  const seconds = new Map<string, number>();
  for (const line of text.split('\n')) {
    const [, , name, ...counters] = line.trim().split(/ +/);
    if (name && counters[9] && !/^(loop|z?ram)\d/.test(name)) seconds.set(name, (countOf(counters[9]) ?? 0) / 1000);
  }
  return seconds;
}

/** By interface, the bytes received and sent. Loopback is left out. */
export function readNetworkBytes(text = readWhole('/proc/net/dev')): Map<string, number> {
  const bytes = new Map<string, number>();
  for (const [, name = '', line = ''] of text.matchAll(/^ *(\S+): *(\d.*)$/gm)) {
    const counters = countsOf(line);
    if (name !== 'lo') bytes.set(name, (counters[0] ?? 0) + (counters[8] ?? 0));
  }
  return bytes;
}

/** Start times count from boot, so a process's identity holds only within one. */
export function readBootId(): string {
  return readSmall('/proc/sys/kernel/random/boot_id')?.trim() ?? '';
}

/** The processes and threads that the whole host has started. */
export function readHostForks(text = readWhole('/proc/stat')): number | undefined {
  return countOf(/^processes (\d+)/m.exec(text)?.[1]);
}

/** It changes whenever a process or a thread starts. */
export function readLatestPid(): string | undefined {
  return readSmall('/proc/loadavg')?.split(' ')[4];
}
