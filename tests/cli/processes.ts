import { readFileSync } from 'node:fs';

/** The kernel's letter for it: S asleep, T stopped, t stopped by a tracer, Z a zombie. */
export const stateOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').match(/\) (\S) /)[1];
