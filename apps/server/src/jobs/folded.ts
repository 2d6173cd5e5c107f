import { formatSeconds, type Job, Refusal } from '@scansion/protocol';

/** For what needs every frame. `done` says what, as in "played back". */
export function demandUnfolded({ name, foldedSeconds }: Job, done: string): void {
  if (foldedSeconds === null) return;
  throw new Refusal(
    'conflict',
    `${name} cannot be ${done}: it is an old run, folded to buckets of ${formatSeconds(foldedSeconds)} to save disk. ` +
      'Its charts and its report remain. "scansion serve --keep-days" and "--max-disk" keep runs whole for longer.',
  );
}
