// Tasks that log their start and end, so that a log shows how many ran at once and that each ran once.
import { readFileSync } from 'node:fs';

export const loggedTask = (log, item) => `echo +${item} >>${log}; sleep 0.2; echo -${item} >>${log}`;

/** The most tasks that ran at once during the last 30 entries of the log. */
export function recentPeak(path) {
  let running = 0;
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return Math.max(...lines.map((line) => (running += line[0] === '+' ? 1 : -1)).slice(-30));
}
