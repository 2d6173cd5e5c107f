import type { BlockCause } from '@scansion/protocol';
import { readSmall } from './read.ts';

// The names of the kernel functions that a thread sleeps in change between releases, so each cause is a family.
const CAUSES: [BlockCause, RegExp][] = [
  ['pipeRead', /(pipe|fifo)_read|pipe_wait_readable/],
  ['pipeWrite', /(pipe|fifo)_write|pipe_wait_writable/],
  // Most shells, and `timeout`, wait for a child in sigsuspend.
  ['child', /^(do_wait|kernel_wait4?|kernel_clone|wait_for_vfork_done)\b|sigsuspend/],
  ['lock', /futex|flock|locks_|setlk|semtimedop|rwsem|mutex/],
  ['timer', /nanosleep/],
  ['stopped', /do_signal_stop|ptrace_stop|do_jobctl_trap/],
  ['network', /^(sk|sock|inet|tcp|udp|unix)_|skb_|poll|select/],
  ['disk', /io_schedule|folio_wait|wait_on_(page|buffer)|dirty_pages|jbd2|blk_|bio_|rpc_wait|xlog_/],
];

/** A kernel has only so many places to sleep in. */
const causeByWchan = new Map<string, BlockCause | undefined>();

/** Why a thread is blocked, from its `wchan` and its state. Undefined if it is not blocked. */
export function classifyBlock(wchan: string, state: string): BlockCause | undefined {
  if (state === 'R') return undefined;
  if (state === 'T' || state === 't') return 'stopped';
  if (!causeByWchan.has(wchan)) causeByWchan.set(wchan, CAUSES.find(([, names]) => names.test(wchan))?.[0]);
  return causeByWchan.get(wchan) ?? (state === 'D' ? 'disk' : 'unknown');
}

/** "0" while the thread runs, or where the kernel hides it. */
export function readWchan(pid: number, threadId: number): string {
  return readSmall(`/proc/${pid}/task/${threadId}/wchan`) ?? '0';
}
