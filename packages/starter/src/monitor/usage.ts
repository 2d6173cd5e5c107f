const COUNTERS = [
  'cpuSeconds',
  'systemSeconds',
  'majorFaults',
  'faults',
  'calls',
  'readBytes',
  'writeBytes',
  'diskReadBytes',
  'diskWriteBytes',
] as const;

/** The counters that only grow, and that a parent takes over from each child that it collects. */
export type Usage = Record<(typeof COUNTERS)[number], number>;

function combine(merge: (a: number, b: number) => number): (a: Usage, b: Usage) => Usage {
  return (a, b) => ({
    cpuSeconds: merge(a.cpuSeconds, b.cpuSeconds),
    systemSeconds: merge(a.systemSeconds, b.systemSeconds),
    majorFaults: merge(a.majorFaults, b.majorFaults),
    faults: merge(a.faults, b.faults),
    calls: merge(a.calls, b.calls),
    readBytes: merge(a.readBytes, b.readBytes),
    writeBytes: merge(a.writeBytes, b.writeBytes),
    diskReadBytes: merge(a.diskReadBytes, b.diskReadBytes),
    diskWriteBytes: merge(a.diskWriteBytes, b.diskWriteBytes),
  });
}

export const NO_USAGE = Object.fromEntries(COUNTERS.map((name) => [name, 0])) as Usage;
export const plus = combine((a, b) => a + b);
/** Never below zero, so a counter that was reset adds nothing. */
export const minus = combine((a, b) => Math.max(0, a - b));
export const greatest = combine(Math.max);
export const scaled = (usage: Usage, factor: number) => combine((a) => a * factor)(usage, usage);

type IoUsage = Omit<Usage, 'cpuSeconds' | 'systemSeconds' | 'majorFaults' | 'faults'>;

export function usageOf(io: IoUsage = NO_USAGE, cpuSeconds = 0, systemSeconds = 0, majorFaults = 0, faults = 0): Usage {
  const { calls, readBytes, writeBytes, diskReadBytes, diskWriteBytes } = io;
  return {
    cpuSeconds,
    systemSeconds,
    majorFaults,
    faults,
    calls,
    readBytes,
    writeBytes,
    diskReadBytes,
    diskWriteBytes,
  };
}

/** As `plus` over a long list, with no object for each step. */
export function sum(usages: Usage[]): Usage {
  const total = { ...NO_USAGE };
  for (const each of usages) {
    total.cpuSeconds += each.cpuSeconds;
    total.systemSeconds += each.systemSeconds;
    total.majorFaults += each.majorFaults;
    total.faults += each.faults;
    total.calls += each.calls;
    total.readBytes += each.readBytes;
    total.writeBytes += each.writeBytes;
    total.diskReadBytes += each.diskReadBytes;
    total.diskWriteBytes += each.diskWriteBytes;
  }
  return total;
}

/**
 * Finds what was used by processes, or by the last moments of processes, that no sweep saw. It shows up in their
 * parents' counters, together with what the sweeps did see and have already counted.
 */
export class UnseenUsage {
  #counted = NO_USAGE;

  /** `collected`: what parents took over in this sweep. `vanished`: all that was seen of the processes now gone. */
  settle(collected: Usage, vanished: Usage): Usage {
    // A parent may be read just before it collects a child, so credit lasts one more sweep. It must then lapse:
    // a parent that ignores SIGCHLD never takes over its children's counters.
    const rest = minus(collected, this.#counted);
    this.#counted = minus(vanished, rest);
    return minus(rest, vanished);
  }
}
