// What is said of a farm that has no knob: why, and what to do next time. `{value}` stands for a count of workers.
import type { KnobObstacle } from '@scansion/protocol';

const underJobserver = (program: string, hasOwnLimit: boolean) =>
  `Next time, let it be tuned while it runs${hasOwnLimit ? ', without its own -j' : ''}: scansion run --jobserver {value} -- ${program} …`;

const ADVICE: Record<KnobObstacle, (program: string, hasOwnLimit: boolean) => string> = {
  'no-jobserver': (program, hasOwnLimit) =>
    `This ${program} was started without --jobserver. ${underJobserver(program, hasOwnLimit)}`,
  'own-limit': (program) =>
    `This ${program} has a -j of its own, which outranks --jobserver. ${underJobserver(program, true)}`,
  'other-jobserver': (program) =>
    `This ${program} shares the slots of another jobserver, such as that of the make that called it. To tune those, run the outermost make with scansion run --jobserver {value}.`,
  'slots-not-passed': (program) =>
    program === 'parallel'
      ? 'The slots of --jobserver did not reach this parallel. Next time, give it -j "$SCANSION_JOBS".'
      : `The slots of --jobserver did not reach this ${program}, or its own files set -j. ${underJobserver(program, false)}`,
  'no-jobserver-client': (program) =>
    `This ${program} has no jobserver client, which came with ninja 1.13, so it cannot be tuned while it runs. Next time, run it with -j {value}.`,
  'one-task': () =>
    'This xargs has no -n, so one task takes all the input. To share it out, run it with -n 1 -P {value}.',
  'may-rely-on-order': () =>
    'This xargs has no -P, so its tasks may rely on their order. If they do not, run it with -P {value}.',
  'no-limit': () => 'This xargs has -P 0, so it has no limit to change. To give it one, run it with -P {value}.',
  'not-gnu': () =>
    "This xargs cannot be changed while it runs: it is not GNU's, and a signal would kill it. Next time, run it with -P {value}.",
  'unsafe-to-signal': () =>
    'This xargs cannot be changed while it runs: it cannot be signalled safely here. Next time, run it with -P {value}.',
};

export function adviceOn(obstacle: KnobObstacle, program: string, hasOwnLimit = false): string {
  return ADVICE[obstacle](program, hasOwnLimit);
}
