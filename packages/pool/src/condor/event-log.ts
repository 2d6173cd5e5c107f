// Reads a job's event log, as `log_xml` writes it. It is a file on this machine, so following a job asks HTCondor nothing.
import { parentSlotOf } from './slots.ts';

export type CondorStatus = 'idle' | 'running' | 'held' | 'completed' | 'removed';

export interface LogState {
  jobId: string;
  status: CondorStatus;
  /** Of its latest start. */
  slot: string | null;
  evictions: number;
  /** Set once it has completed. After a signal, 128 plus its number. */
  exitCode: number | null;
  hold: { code: number; subcode: number; words: string } | null;
}

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', quot: '"', apos: "'", amp: '&' };
const ATTRIBUTE = /<a n="(\w+)"><(?:[si]>([^<]*)|b v="(\w)")/g;

function* eventsIn(log: string): Generator<Record<string, string>> {
  // An event may hold a record of its own, which is indented. One that is still being written has no end.
  for (const [event] of log.matchAll(/^<c>$.*?^<\/c>$/gms)) {
    const values = [...event.matchAll(ATTRIBUTE)].map(([, name, text, flag]) => [
      name,
      flag ?? text?.replace(/&(\w+);/g, (whole, entity) => ENTITIES[entity] ?? whole),
    ]);
    yield Object.fromEntries(values);
  }
}

const stopped = ({ status, evictions }: LogState): Partial<LogState> =>
  status === 'running' ? { status: 'idle', evictions: evictions + 1 } : {};

const CHANGES: Record<string, (state: LogState, event: Record<string, string>) => Partial<LogState>> = {
  ExecuteEvent: (_, { SlotName }) => ({ status: 'running', slot: SlotName ? parentSlotOf(SlotName) : null }),
  JobEvictedEvent: stopped,
  ShadowExceptionEvent: stopped,
  JobReconnectFailedEvent: stopped,
  JobHeldEvent: (_, { HoldReasonCode, HoldReasonSubCode, HoldReason = '' }) => ({
    status: 'held',
    hold: { code: Number(HoldReasonCode) || 0, subcode: Number(HoldReasonSubCode) || 0, words: HoldReason },
  }),
  JobReleaseEvent: () => ({ status: 'idle', hold: null }),
  JobReleasedEvent: () => ({ status: 'idle', hold: null }),
  JobAbortedEvent: () => ({ status: 'removed' }),
  JobTerminatedEvent: (_, { TerminatedNormally, ReturnValue, TerminatedBySignal }) => ({
    status: 'completed',
    exitCode: TerminatedNormally === 't' ? Number(ReturnValue) : 128 + Number(TerminatedBySignal),
  }),
};

/** Undefined until HTCondor has taken the job. */
export function readLog(log: string): LogState | undefined {
  let state: LogState | undefined;
  for (const event of eventsIn(log)) {
    const jobId = `${event.Cluster}.${event.Proc}`;
    state ??= { jobId, status: 'idle', slot: null, evictions: 0, exitCode: null, hold: null };
    if (jobId === state.jobId) state = { ...state, ...CHANGES[event.MyType ?? '']?.(state, event) };
  }
  return state;
}
