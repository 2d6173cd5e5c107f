// The sentence about a job that does no work, or is not heard, for a reason that its measurements do not show.
import { formatSeconds, type Job, type ProcessRow } from '@scansion/protocol';
import type { JobRecord, Starter } from '../store/records.ts';
import { isGivenUp, wallSecondsOf } from './outcome.ts';

export const OUT_OF_TOUCH = {
  text: 'Its measurements have stopped coming: its starter is out of touch.',
  tone: 'warning',
} as const;

export const BEING_RESTORED = {
  text: 'The server has just started, and is catching up with this job.',
  tone: 'info',
} as const;

/** What the others do while one process is stopped, if they depend on it. */
const HELD_UP: ProcessRow['doing'][] = ['stopped', 'child', 'pipeRead', 'pipeWrite'];
const MOST_PIDS = 4;

/** Those that keep all of a starter's processes from working. A pause is the user's own doing, and is not counted. */
function stoppedPids({ identity, status: { paused, processes = [] }, isStopped }: Starter): number[] {
  if (isStopped && identity.process) return [identity.process.pid];
  if (paused || !processes.every(({ doing }) => HELD_UP.includes(doing))) return [];
  return processes.filter(({ doing }) => doing === 'stopped').map(({ pid }) => pid);
}

/** For a running job. */
export function stoppedHeadline(starters: readonly Starter[]): Job['headline'] | undefined {
  const open = starters.filter(({ end, identity }) => !end && !identity.guestOf);
  const [first] = open;
  if (!first || open.some((starter) => stoppedPids(starter).length === 0)) return undefined;
  const pids = stoppedPids(first);
  const which = pids.length > MOST_PIDS ? 'each of its processes' : pids.join(' ');
  const text = first.isStopped
    ? 'Stopped, as by Ctrl-Z: it does no work until it is continued, with fg or bg in its shell.'
    : `Stopped by a signal or a debugger: it does no work until it is continued (on ${first.identity.host}: kill -CONT ${which}).`;
  return { text, tone: 'warning' };
}

/** For a job that was cancelled with no starter to carry it out. */
export function unheardCancelHeadline(record: JobRecord, starters: readonly Starter[]): Job['headline'] | undefined {
  const unheard = starters.filter((starter) => isGivenUp(record, starter));
  if (unheard.length === 0 || record.unheardCancel?.areEnded) return undefined;
  const hosts = [...new Set(unheard.map(({ identity }) => identity.host))].slice(0, MOST_PIDS).join(', ');
  const next = unheard.some(({ end }) => !end) ? ' They are ended if its starter reports again.' : '';
  const time = formatSeconds(wallSecondsOf(record));
  return {
    text: `Cancelled out of touch, after ${time}: its processes may still run on ${hosts}.${next}`,
    tone: 'warning',
  };
}
