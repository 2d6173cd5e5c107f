import { formatSeconds, type Job, Refusal } from '@scansion/protocol';

export const describeDownsampling = (seconds: number) =>
  `This is an old run, downsampled to buckets of ${formatSeconds(seconds)} to save disk.`;

/** For what needs every frame. `done` says what, as in "played back". */
export function demandAllSamples({ name, foldedSeconds }: Job, done: string): void {
  if (foldedSeconds === null) return;
  throw new Refusal(
    'conflict',
    `${name} cannot be ${done}. ${describeDownsampling(foldedSeconds)} ` +
      'Its charts and its report remain. "scansion serve --keep-days" and "--max-disk" keep runs whole for longer.',
  );
}
