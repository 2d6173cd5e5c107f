export interface Stopping {
  /** Settles at the first signal to end, or when `stop` is called. */
  stopped: Promise<void>;
  stop(): void;
}

/** From now on, a signal to end only settles `stopped`. */
export function whenStopped(): Stopping {
  let stop = () => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop());
  return { stopped, stop };
}
