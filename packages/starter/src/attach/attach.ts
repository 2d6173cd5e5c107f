// Watches a job that is already running. Leaving it never harms it.
import { signalProcess } from '@scansion/procfs';
import { ProcessControl } from '../process/control.ts';
import type { Inheritance } from '../process/inheritance.ts';
import { ENDING, hearSignals } from '../process/signals.ts';
import { type RecordState, Watch, type WatchOptions } from '../watch.ts';
import { AttachedFamily } from './attached-family.ts';
import { endOf, type Target } from './target.ts';

export interface AttachOptions extends WatchOptions {
  target: Target;
  inheritance: Inheritance;
  /** Whether its launcher left it stopped, for the watcher to continue. */
  continues: boolean;
  /** Settles when the user asks to leave. */
  askedToLeave: Promise<void>;
  findServerPid(): number | undefined;
}

export interface Parting {
  exitCode: number | null;
  reason?: 'detached' | 'unseen';
  record: RecordState;
}

/** From now on, a signal that would end the starter only settles this. */
export function hearEndingSignals({ ignoresHangup }: Inheritance): Promise<void> {
  return new Promise((resolve) => hearSignals(ENDING, ignoresHangup, () => resolve()));
}

export async function attachJob(options: AttachOptions): Promise<Parting> {
  const { target } = options;
  const family = new AttachedFamily(target, options.findServerPid);
  const control = new ProcessControl(family, options.inheritance);
  const watch = new Watch(control, options);
  const cancelled = new Promise<void>((resolve) => {
    watch.host.onCancel = resolve;
  });
  await watch.listen();
  const startMonitor = await watch.prepareMonitor(family);
  if (options.deliveryCommand) control.watchdog.stand();
  await startMonitor(target.pid);
  watch.startClock();
  if (options.continues) signalProcess(target, 'SIGCONT');
  watch.report();

  const end = await Promise.race<Omit<Parting, 'record'>>([
    endOf(target).then((exitCode) => (exitCode === null ? { exitCode, reason: 'unseen' } : { exitCode })),
    Promise.race([options.askedToLeave, cancelled]).then(() => ({ exitCode: null, reason: 'detached' })),
  ]);
  if (end.reason === 'detached') watch.host.trials.abandon();
  const record = await watch.finish(async () => {
    watch.host.context.put('exitCode', end.exitCode);
    return { ...end, cancelled: false };
  });
  return { ...end, record };
}
