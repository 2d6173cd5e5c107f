// The working copy of one job. It runs ahead of the disk, so readers never see it, and a failed commit discards it.

import { JobAnalysis } from '@scansion/analysis';
import {
  type Action,
  type Frame,
  isActive,
  type JobEvent,
  type JobIdentity,
  type Match,
  type MatchEntry,
  type Samples,
} from '@scansion/protocol';
import { standInFor } from '../access/script-names.ts';
import { packSpans, roundTime } from '../samples/entries.ts';
import { SampleLogWriter } from '../samples/sample-log.ts';
import type { HeldFrame } from '../store/inbox.ts';
import {
  CHECKPOINT_KEY,
  type JobHead,
  type JobRecord,
  newStarter,
  SERVER_KEY,
  type Starter,
  type StoredSubmission,
  toStoredState,
} from '../store/records.ts';
import type { Reader } from '../store/transaction.ts';
import { type JobWrite, noRows } from '../store/write-jobs.ts';
import { summaryOf } from './describe.ts';
import { trackerOf } from './launcher-hooks.ts';
import { outcomeOf, wallSecondsOf } from './outcome.ts';
import { Recorder } from './playback/recorder.ts';
import type { Checkpoint } from './playback/segment.ts';
import { addEvents, applyFrame, changesOf, observationOf, recordedAs, type ServerChanges } from './recording.ts';
import { type OpenJob, reopenJob } from './reopen.ts';
import type { Rulebook } from './rulebook.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';

export interface Pending {
  write: JobWrite;
  snapshot: Snapshot;
  /** The time of the earliest new sample, or Infinity. */
  samplesFromSeconds: number;
}

/** What the server decides for every job. */
export interface JobPolicies {
  rulebook: Rulebook;
  /**
   * Called when a starter of a submitted job has ended. It may change the submission, to queue the job again, which
   * is committed together with that end. Answers with what to record.
   */
  afterAttempt(submission: StoredSubmission, starter: Starter): JobEvent | undefined;
}

export class Draft {
  readonly record: JobRecord;
  readonly analysis: JobAnalysis;
  readonly #policies: JobPolicies;
  readonly #recorder: Recorder;
  readonly #writer: SampleLogWriter;
  #storedActions = new Map<number, string>();
  #before: JobWrite['before'] = null;
  #rows = noRows();
  #samplesFromSeconds = Infinity;
  #changed = false;
  #clearsInbox = false;

  private constructor({ record, analysis, writer }: OpenJob, policies: JobPolicies) {
    this.#policies = policies;
    this.record = record;
    this.analysis = analysis;
    this.#writer = writer;
    this.#recorder = new Recorder(record.key);
  }

  /** A job begins with its first starter, or with its submission. */
  static create(head: JobHead, origin: JobIdentity | StoredSubmission, policies: JobPolicies): Draft {
    const record = { events: [], outputChars: 0, silent: false, seriesDropped: false, starters: [], ...head };
    const draft = new Draft(
      { record, analysis: new JobAnalysis(policies.rulebook), writer: new SampleLogWriter(head.key) },
      policies,
    );
    draft.analysis.setAuto('spec' in origin ? origin.spec.auto : (origin.auto ?? false));
    if ('spec' in origin) draft.record.submission = origin;
    else draft.join(origin, head.startedAt);
    draft.touch();
    return draft;
  }

  static async load(reader: Reader, head: JobHead, policies: JobPolicies): Promise<Draft> {
    const draft = new Draft(await reopenJob(reader, head, policies.rulebook), policies);
    draft.#markStored();
    return draft;
  }

  /** The starter with this identity, added if it is new to the job. */
  join(identity: JobIdentity, startedAt: number): Starter {
    const { starters, submission } = this.record;
    const known = starters.find((starter) => starter.identity.starter === identity.starter);
    if (known) return known;
    if (starters.length === 0) this.record.startedAt = startedAt;
    const offsetSeconds = Math.max(0, startedAt - this.record.startedAt) / 1000;
    const starter = newStarter({ key: starters.length, offsetSeconds, identity });
    starters.push(starter);
    if (submission) trackerOf(submission)?.join?.(submission, identity);
    const attempt = submission?.attempts[submission.starters.indexOf(identity.starter)];
    if (attempt) attempt.fromSeconds = starter.offsetSeconds;
    this.#rows.starters.push([this.record.key, starter.key, offsetSeconds, JSON.stringify(identity)]);
    this.touch();
    return starter;
  }

  accept(starter: Starter, frame: Frame): void {
    if (frame.seq <= starter.lastSeq) return;
    this.#changed = true;
    // Whoever delivers a dead starter's spool cannot know that its real end already arrived.
    if (starter.end) {
      starter.lastSeq = frame.seq;
      return;
    }
    const { record } = this;
    const atSeconds = roundTime(starter.offsetSeconds + frame.atSeconds);
    if (this.#recorder.isChanged) this.#addCheckpoint();
    const { rulebook, afterAttempt } = this.#policies;
    if (this.#writer.isFull || this.#recorder.isDue(atSeconds, rulebook.edition)) this.#addCheckpoint(atSeconds);
    starter.lastSeq = frame.seq;
    applyFrame(record, starter, atSeconds, frame);
    const { submission } = record;
    if (submission?.homeKey) {
      const place = record.starters.reduce((sum, { lastSeq }) => sum + lastSeq, 0);
      this.#rows.outbox.push([record.key, place, starter.identity.starter, JSON.stringify(frame)]);
    }
    const event = frame.end && submission && !trackerOf(submission)?.retriesItself && afterAttempt(submission, starter);
    if (event) addEvents(record, atSeconds, [event]);
    if (frame.output) {
      const fromChar = record.outputChars;
      record.outputChars += frame.output.length;
      this.#rows.output.push([record.key, starter.key, atSeconds, fromChar, record.outputChars, frame.output]);
    }
    const { callTree } = frame;
    if (callTree) this.#rows.call_trees.push([record.key, callTree.profile, JSON.stringify(callTree)]);
    const samples = this.#keep(starter, atSeconds, frame);
    for (const { rule, state } of this.analysis.observe(observationOf(starter, atSeconds, frame.events, samples))) {
      const said = JSON.stringify({ summary: state.diagnosis.summary, proposal: state.diagnosis.proposal });
      this.#rows.firings.push([record.key, rule.id, atSeconds, Number(rule.mode === 'shadow'), said]);
    }
    this.endIfOver();
  }

  /** The frames that came while it was not in memory. The commit that follows has a checkpoint in any case. */
  takeIn(held: HeldFrame[]): void {
    for (const { starter: id, frame } of held) {
      const starter = this.record.starters.find(({ identity }) => identity.starter === id);
      if (starter) this.accept(starter, frame);
    }
    this.#clearsInbox = held.length > 0;
    if (!this.#changed) this.touch();
  }

  setSilent(silent: boolean): void {
    if (this.record.silent === silent) return;
    this.record.silent = silent;
    this.touch();
    this.endIfOver();
  }

  /** Ends the job without these starters, which could not be told to cancel it. */
  cancelWithout(starters: string[], areEnded: boolean): void {
    this.record.unheardCancel = { starters, areEnded };
    this.touch();
    this.endIfOver();
  }

  setStopped(starter: Starter, isStopped: boolean): void {
    if (isStopped === Boolean(starter.isStopped)) return;
    starter.isStopped = isStopped;
    this.touch();
  }

  /** Call it for each action that the analysis has begun and a starter has taken. */
  addAction(action: Action): void {
    this.#note(action.atSeconds, recordedAs(action));
  }

  addMatch(entry: Omit<MatchEntry, 'state'>, match: Match): void {
    this.#rows.matches.push([this.record.key, match.at, JSON.stringify(entry), JSON.stringify(match)]);
    this.touch();
  }

  /** Changes what a launcher keeps in the submission, which may end the job. */
  changeSubmission(change: (submission: StoredSubmission) => void): void {
    const { record } = this;
    if (!record.submission) return;
    const wasRunning = outcomeOf(record).state === 'running';
    change(record.submission);
    if (wasRunning) this.endIfOver();
    this.touch();
  }

  /** Says that the analysis or the submission was changed from outside. */
  touch(): void {
    this.#recorder.noteChange();
    this.#changed = true;
  }

  get snapshot(): Snapshot {
    return takeSnapshot(this.record, this.analysis, this.#writer.sampleLog);
  }

  /** What must be committed, if anything. From here on the draft counts it as stored. */
  takePending(): Pending | undefined {
    if (!this.#changed) return undefined;
    const isOver = !isActive(outcomeOf(this.record));
    // An end needs no checkpoint: the final state is one.
    if (isOver) {
      this.#writer.seal();
      this.#recorder.noteSeal();
    } else if (this.#recorder.isChanged) this.#addCheckpoint();
    const { snapshot } = this;
    const { actions } = snapshot.job;
    const stored = this.#storedActions;
    const write: JobWrite = {
      head: snapshot.head,
      before: this.#before,
      summary: summaryOf(snapshot.job),
      standIn: this.#before ? undefined : standInFor(snapshot.job),
      finalState: isOver ? toStoredState(this.record, this.analysis.save()) : undefined,
      outputChars: this.record.outputChars,
      sampleLog: this.#writer.takeRows(),
      clearsInbox: this.#clearsInbox,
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
    this.#changed = this.#clearsInbox = false;
  }

  /** Puts the frame on the sample log, and answers with the samples that were kept. */
  #keep(starter: Starter, atSeconds: number, frame: Frame): Samples | undefined {
    const samples = frame.samples && this.#writer.pack(frame.samples, atSeconds);
    this.#writer.add({
      starterKey: starter.key,
      seq: frame.seq,
      atSeconds,
      changes: changesOf(frame, this.#recorder.listsToKeep(starter, frame)),
      packedSamples: samples?.packed ?? null,
      packedSpans: packSpans(frame.spans ?? [], starter.offsetSeconds),
    });
    if (samples) this.#samplesFromSeconds = Math.min(this.#samplesFromSeconds, atSeconds);
    if (this.#writer.hasDroppedSeries && !this.record.seriesDropped) {
      this.record.seriesDropped = true;
      this.touch();
    }
    return samples?.kept;
  }

  endIfOver(): void {
    if (outcomeOf(this.record).state === 'running') return;
    this.analysis.end(wallSecondsOf(this.record));
    this.#note(wallSecondsOf(this.record), { isOver: true });
  }

  #note(atSeconds: number, changes: ServerChanges): void {
    this.#addOwn(SERVER_KEY, atSeconds, changes);
    this.touch();
  }

  /** It is dated by the latest thing in it, or by the frame that it is made for. */
  #addCheckpoint(frameSeconds = 0): void {
    const { record, analysis } = this;
    const { edition } = this.#policies.rulebook;
    const atSeconds = Math.max(frameSeconds, wallSecondsOf(record), analysis.actions.at(-1)?.atSeconds ?? 0);
    if (this.#writer.isWorthSealing(atSeconds)) this.#writer.seal();
    this.#addOwn(CHECKPOINT_KEY, atSeconds, { edition, state: toStoredState(record, analysis.save()) });
    this.#recorder.noteCheckpoint(atSeconds, edition);
  }

  #addOwn(starterKey: number, atSeconds: number, what: ServerChanges | Checkpoint): void {
    const changes = JSON.stringify(what);
    this.#writer.add({ starterKey, seq: 0, atSeconds, changes, packedSamples: null, packedSpans: null });
  }
}
