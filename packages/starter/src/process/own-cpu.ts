/** What the starter itself has used so far, on all its threads. */
export function ownCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Does the work, and hands its CPU time to `charge`, even if it throws. */
export function metered<Result>(work: () => Result, charge: (cpuSeconds: number) => void): Result {
  const beforeSeconds = ownCpuSeconds();
  try {
    return work();
  } finally {
    charge(ownCpuSeconds() - beforeSeconds);
  }
}
