import { getSystemErrorMap } from 'node:util';
import { messageOf } from '@scansion/protocol';

/** Where a damaged spool is kept. Nothing reads or removes it there. */
export const damagedPath = (path: string) => `${path}.${Date.now()}.damaged`;

/** Where a spool is kept whose starter may be dead or only stopped. One that goes on takes it back. */
export const SILENT_SUFFIX = '.silent';

/** The system's words, without the call and the path that Node adds. */
export function describeFault(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
}
