// The working copy of one job. It runs ahead of the disk, so readers never see it, and a failed commit discards it.
import { JobAnalysis, REPLAY_SECONDS } from '@scansion/analysis';
import {
  type Action,
  type Frame,
  isActive,
  type JobIdentity,
  LIMITS,
  type Match,
  type MatchEntry,
  type Samples,
  shiftSpan,
} from '@scansion/protocol';
import { CHECKPOINT_KEY, packCheckpoint } from '../playback/checkpoint.ts';
import { Recorder } from '../playback/recorder.ts';
import { retryIfShort } from '../pool/retry.ts';
import type { Rulebook } from '../rules/rulebook.ts';
import { asStored, type Reader } from '../store/database.ts';
import { readJob, readSampleFrames, readSeries } from '../store/read-jobs.ts';
import { type JobHead, type JobRecord, type Starter, type StoredSubmission, toStoredState } from '../store/records.ts';
import { type JobWrite, noRows } from '../store/write-jobs.ts';
import { summaryOf } from './describe.ts';
import { outcomeOf, wallSecondsOf } from './outcome.ts';
import {
  addEvents,
  applyFrame,
  changesOf,
  observationOf,
  recordedAs,
  SERVER_KEY,
  type ServerChanges,
} from './recording.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';

export interface Pending {
  write: JobWrite;
  snapshot: Snapshot;
  /** The time of the earliest new sample, or Infinity. */
  samplesFromSeconds: number;
}

export class Draft {
  readonly record: JobRecord;
  readonly analysis: JobAnalysis;
  readonly #rulebook: Rulebook;
  readonly #recorder = new Recorder();
  readonly #seriesKeys = new Map<string, number>();
  #storedActions = new Map<number, string>();
  #before: JobWrite['before'] = null;
  #rows = noRows();
  #samplesFromSeconds = Infinity;
  #changed = false;

  private constructor(record: JobRecord, analysis: JobAnalysis, rulebook: Rulebook) {
    this.#rulebook = rulebook;
    this.record = record;
    this.analysis = analysis;
  }

  /** A job begins with its first starter, or with its submission. */
  static create(head: JobHead, origin: JobIdentity | StoredSubmission, rulebook: Rulebook): Draft {
    const progress = { events: [], outputChars: 0, silent: false, seriesDropped: false };
    const draft = new Draft({ ...head, ...progress, starters: [] }, new JobAnalysis(rulebook), rulebook);
    draft.analysis.setAuto('spec' in origin ? origin.spec.auto : (origin.auto ?? false));
    if ('spec' in origin) draft.record.submission = origin;
    else draft.join(origin, head.startedAt);
    draft.touch();
    return draft;
  }

  static async load(reader: Reader, head: JobHead, rulebook: Rulebook): Promise<Draft> {
    const { record, analysis } = await readJob(reader, head);
    const recent = await readSampleFrames(reader, record, wallSecondsOf(record) - REPLAY_SECONDS);
    const draft = new Draft(record, new JobAnalysis(rulebook, analysis, recent), rulebook);
    for (const { key, metric, focus } of await readSeries(reader, head.key)) draft.#seriesKeys.set(metric + focus, key);
    draft.#markStored();
    return draft;
  }

  /** The starter with this identity, added if it is new to the job. */
  join(identity: JobIdentity, startedAt: number): Starter {
    const { starters, submission } = this.record;
    const known = starters.find((starter) => starter.identity.starter === identity.starter);
    if (known) return known;
    if (starters.length === 0) this.record.startedAt = startedAt;
    const starter = newStarter(starters.length, Math.max(0, startedAt - this.record.startedAt) / 1000, identity);
    starters.push(starter);
    const attempt = submission?.attempts[submission.starters.indexOf(identity.starter)];
    if (attempt) attempt.fromSeconds = starter.offsetSeconds;
    this.#addStarterRow(starter);
    return starter;
  }

  accept(starter: Starter, frame: Frame): void {
    if (frame.seq <= starter.lastSeq) return;
    starter.lastSeq = frame.seq;
    this.#changed = true;
    // Whoever delivers a dead starter's spool cannot know that its real end already arrived.
    if (starter.end) return;
    const { record } = this;
    const atSeconds = starter.offsetSeconds + frame.atSeconds;
    if (this.#recorder.isChanged) this.#addCheckpoint();
    if (this.#recorder.isDue(atSeconds, this.#rulebook.edition)) this.#addCheckpoint(atSeconds);
    applyFrame(record, starter, atSeconds, frame);
    const retry = frame.end && record.submission && retryIfShort(record.submission, starter);
    if (retry) addEvents(record, atSeconds, [{ kind: 'out-of-memory', text: retry }]);
    if (frame.output) {
      const fromChar = record.outputChars;
      record.outputChars += frame.output.length;
      this.#rows.output.push([record.key, starter.key, atSeconds, fromChar, record.outputChars, frame.output]);
    }
    for (const span of frame.spans ?? []) {
      this.#rows.spans.push([record.key, starter.key, ...shiftSpan(span, starter.offsetSeconds)]);
    }
    const { callTree } = frame;
    if (callTree) this.#rows.call_trees.push([record.key, callTree.profile, JSON.stringify(callTree)]);
    const changes = changesOf(frame, this.#recorder.listsToKeep(starter, frame));
    this.#rows.frames.push([record.key, starter.key, frame.seq, atSeconds, changes]);
    const samples = frame.samples && this.#addSamples(starter, atSeconds, frame.samples);
    for (const { rule, state } of this.analysis.observe(observationOf(starter, atSeconds, frame.events, samples))) {
      const said = JSON.stringify({ summary: state.diagnosis.summary, proposal: state.diagnosis.proposal });
      this.#rows.firings.push([record.key, rule.id, atSeconds, Number(rule.mode === 'shadow'), said]);
    }
    this.#endIfOver();
  }

  setSilent(silent: boolean): void {
    if (this.record.silent === silent) return;
    this.record.silent = silent;
    this.touch();
    this.#endIfOver();
  }

  /** Call it for each action that the analysis has begun and a starter has taken. */
  addAction(action: Action): void {
    this.#note(action.atSeconds, recordedAs(action));
  }

  addMatch(entry: Omit<MatchEntry, 'state'>, match: Match): void {
    this.#rows.matches.push([this.record.key, match.at, JSON.stringify(entry), JSON.stringify(match)]);
    this.touch();
  }

  /** Says that the analysis or the submission was changed from outside. */
  touch(): void {
    this.#recorder.noteChange();
    this.#changed = true;
  }

  /** What must be committed, if anything. From here on the draft counts it as stored. */
  takePending(): Pending | undefined {
    if (!this.#changed) return undefined;
    const snapshot = takeSnapshot(this.record, this.analysis);
    // An end needs no checkpoint: the final state is one.
    if (this.#recorder.isChanged && isActive(snapshot.job)) this.#addCheckpoint();
    const { actions } = snapshot.job;
    const stored = this.#storedActions;
    const write: JobWrite = {
      head: snapshot.head,
      before: this.#before,
      summary: summaryOf(snapshot.job),
      state: toStoredState(this.record, this.analysis.save()),
      rows: this.#rows,
      newActions: actions.filter(({ id }) => !stored.has(id)),
      changedActions: actions.filter(
        (action) => stored.has(action.id) && stored.get(action.id) !== JSON.stringify(action),
      ),
    };
    const pending = { write, snapshot, samplesFromSeconds: this.#samplesFromSeconds };
    this.#markStored();
    return pending;
  }

  #markStored(): void {
    this.#before = { state: outcomeOf(this.record).state, outputChars: this.record.outputChars };
    this.#storedActions = new Map(this.analysis.actions.map((action) => [action.id, JSON.stringify(action)]));
    this.#rows = noRows();
    this.#samplesFromSeconds = Infinity;
    this.#changed = false;
  }

  #endIfOver(): void {
    if (outcomeOf(this.record).state === 'running') return;
    this.analysis.end(wallSecondsOf(this.record));
    this.#note(wallSecondsOf(this.record), { isOver: true });
  }

  #note(atSeconds: number, changes: ServerChanges): void {
    this.#rows.frames.push([this.record.key, SERVER_KEY, 0, atSeconds, JSON.stringify(changes)]);
    this.touch();
  }

  /** It is dated by the latest thing in it, or by the frame that it is made for. */
  #addCheckpoint(frameSeconds = 0): void {
    const { record, analysis } = this;
    if (record.starters.length === 0) return;
    const { edition } = this.#rulebook;
    const atSeconds = Math.max(frameSeconds, wallSecondsOf(record), analysis.actions.at(-1)?.atSeconds ?? 0);
    const packed = packCheckpoint({ edition, state: toStoredState(record, analysis.save()) });
    this.#rows.frames.push([record.key, CHECKPOINT_KEY, 0, atSeconds, packed]);
    this.#recorder.noteCheckpoint(atSeconds, edition);
  }

  #addStarterRow({ key, offsetSeconds, identity }: Starter): void {
    this.#rows.starters.push([this.record.key, key, offsetSeconds, JSON.stringify(identity)]);
    this.touch();
  }

  /** Answers with the samples that were kept, so that the rules read nothing that the store lacks. */
  #addSamples(starter: Starter, atSeconds: number, samples: Samples): Samples {
    const kept: Samples = {};
    for (const [sentFocus, values] of Object.entries(samples)) {
      const focus = asStored(sentFocus);
      for (const [metric, value] of Object.entries(values)) {
        const seriesKey = this.#seriesKey(metric, focus);
        if (seriesKey === undefined) continue;
        this.#rows.samples.push([this.record.key, starter.key, seriesKey, atSeconds, value]);
        kept[focus] = Object.assign(kept[focus] ?? {}, { [metric]: value });
      }
    }
    this.#samplesFromSeconds = Math.min(this.#samplesFromSeconds, atSeconds);
    return kept;
  }

  #seriesKey(metric: string, focus: string): number | undefined {
    // A focus starts with a slash, which a metric cannot hold.
    const known = this.#seriesKeys.get(metric + focus);
    if (known !== undefined) return known;
    const key = this.#seriesKeys.size;
    if (key >= LIMITS.seriesPerJob) {
      this.record.seriesDropped = true;
      return undefined;
    }
    this.#seriesKeys.set(metric + focus, key);
    this.#rows.series.push([this.record.key, key, metric, focus]);
    return key;
  }
}

function newStarter(key: number, offsetSeconds: number, identity: JobIdentity): Starter {
  return { key, offsetSeconds, identity, lastSeq: 0, atSeconds: offsetSeconds, status: {}, end: null };
}
