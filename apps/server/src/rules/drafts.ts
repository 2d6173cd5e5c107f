// Trying a rule that is not saved on real jobs. Nothing here changes anything.
import { fixVariablesOf, type RuleInput } from '@scansion/analysis';
import { outOfScope, type Rule, viewRule, withTest } from '@scansion/analysis/rules';
import {
  type Finding,
  formatSeconds,
  type Identity,
  type Inspection,
  type Job,
  Refusal,
  type Replay,
  type RuleCheck,
  type RuleValue,
} from '@scansion/protocol';
import { demandUnredacted } from '../access/redact.ts';
import type { Catalogue } from '../jobs/catalogue.ts';
import { demandAllSamples } from '../jobs/downsampled.ts';
import type { Rulebook } from '../jobs/rulebook.ts';
import type { Snapshot } from '../jobs/snapshot.ts';
import { readLastStartedIds } from '../store/read-jobs.ts';
import type { Reader } from '../store/transaction.ts';
import { DraftReader } from './draft-reader.ts';
import { replayJob } from './replay.ts';
import { StretchLog } from './stretches.ts';

/** Of many jobs, only the first hour of each is replayed. */
const MANY = { jobs: 50, seconds: 3600 };
const MOST_AT_ONCE = 4;
/** A moment that is clicked is seldom a sample's own time. */
const NEAREST_SECONDS = 0.5;

interface Asked {
  text: string;
  job: string;
  atSeconds?: number | undefined;
}

/** A fix reads the first finding that it is for. That names the command's words. */
function inputOfFix({ fix }: Rule, job: Job, asker: Identity): RuleInput | undefined {
  demandUnredacted(asker);
  const finding = job.findings.find(({ id }) => fix?.findings.includes(id));
  return (
    finding && {
      atSeconds: finding.spans[0]?.fromSeconds ?? 0,
      scope: job,
      variables: () => fixVariablesOf(finding, job),
    }
  );
}

export class Drafts {
  readonly #reader: Reader;
  readonly #catalogue: Catalogue;
  readonly #rulebook: Rulebook;
  readonly #texts = new DraftReader((text) => this.#rulebook.entries.some((saved) => saved.text === text));
  #replays = 0;
  /** An editor asks about one moment again at each key. */
  #last: { key: string; input: RuleInput | undefined } | undefined;

  constructor(reader: Reader, catalogue: Catalogue, rulebook: Rulebook) {
    this.#reader = reader;
    this.#catalogue = catalogue;
    this.#rulebook = rulebook;
  }

  check(text: string, asker: Identity): RuleCheck {
    return this.#texts.check(text, asker);
  }

  async inspect({ text, job, atSeconds }: Asked, asker: Identity): Promise<Inspection> {
    const snapshot = await this.#catalogue.find(job);
    const rule = this.check(text, asker).id === null ? undefined : this.#texts.parse(text, asker);
    const input = rule?.fix ? inputOfFix(rule, snapshot.job, asker) : await this.#inputOf(snapshot, atSeconds);
    const variables = input?.variables() ?? {};
    const lack = rule?.fix && !input ? `The job has no finding of ${rule.fix.findings.join(' or ')}.` : null;
    return {
      job: snapshot.job.id,
      atSeconds: input?.atSeconds ?? null,
      variables: variables as Record<string, RuleValue>,
      outOfScope: (rule && outOfScope(rule, input?.scope ?? snapshot.job)) ?? lack,
      view: rule ? viewRule(rule, variables) : null,
    };
  }

  async capture({ text, job, atSeconds }: Asked, asker: Identity): Promise<{ text: string }> {
    const rule = this.#texts.parse(text, asker);
    const snapshot = await this.#catalogue.find(job);
    const input = rule.fix ? inputOfFix(rule, snapshot.job, asker) : await this.#inputOf(snapshot, atSeconds);
    if (!input) throw new Refusal('conflict', 'Rules had read nothing of the job by then. Choose a later moment.');
    const name = `${snapshot.job.name} at ${formatSeconds(input.atSeconds)}`;
    return { text: this.#texts.metered(asker, () => withTest(text, input.variables(), name)) };
  }

  async replay(text: string, job: string | undefined, asker: Identity, signal: AbortSignal): Promise<Replay> {
    const draft = this.#texts.parse(text, asker);
    if (draft.fix) demandUnredacted(asker);
    const saved = this.#rulebook.rule(draft.id);
    const ids = job === undefined ? await readLastStartedIds(this.#reader, MANY.jobs) : [job];
    const jobs: Replay['jobs'] = [];
    await this.#inTurn(async () => {
      for (const id of ids) {
        if (signal.aborted) return;
        const untilSeconds = job === undefined ? MANY.seconds : Infinity;
        const snapshot = await this.#catalogue.find(id);
        if (job !== undefined) demandAllSamples(snapshot.job, 'replayed');
        if (snapshot.job.foldedSeconds === null)
          jobs.push(await this.#replayOne(snapshot, draft, saved, { untilSeconds, signal }));
      }
    });
    return { jobs };
  }

  /** What the search and today's rules find in a recorded job. */
  async findingsOf(job: string): Promise<{ findings: Finding[] }> {
    const snapshot = await this.#catalogue.find(job);
    demandAllSamples(snapshot.job, 'replayed');
    const { rules, thresholds } = this.#rulebook;
    const { findings } = await this.#inTurn(() => replayJob(this.#reader, snapshot, { rules, thresholds }));
    return { findings: this.#catalogue.fixes.findingsOf({ ...snapshot.job, findings }) };
  }

  async #replayOne(
    snapshot: Snapshot,
    draft: Rule,
    saved: Rule | undefined,
    limits: { untilSeconds: number; signal: AbortSignal },
  ): Promise<Replay['jobs'][number]> {
    const [ofDraft, ofSaved] = [new StretchLog(draft, 'draft'), saved && new StretchLog(saved, 'saved')];
    const logs = ofSaved ? [ofDraft, ofSaved] : [ofDraft];
    const policy = { rules: logs.map(({ rule }) => rule), isRulesOnly: true };
    for (const log of logs) log.tryAsFix(snapshot.job);
    if (logs.some(({ rule }) => !rule.fix))
      await replayJob(this.#reader, snapshot, policy, {
        ...limits,
        watch(analysis, atSeconds) {
          for (const log of logs) log.watch(analysis, atSeconds);
        },
      });
    const { id, name, state, pattern, startedAt, totals } = snapshot.job;
    const time = {
      wallSeconds: Math.min(totals.wallSeconds, limits.untilSeconds),
      isCut: totals.wallSeconds > limits.untilSeconds,
    };
    return { id, name, state, pattern, startedAt, ...time, draft: ofDraft.result, saved: ofSaved?.result ?? null };
  }

  async #inputOf(snapshot: Snapshot, atSeconds: number | undefined): Promise<RuleInput | undefined> {
    const { job, ruleInput } = snapshot;
    demandAllSamples(job, 'replayed');
    if (atSeconds === undefined && job.state === 'running') return ruleInput;
    const untilSeconds = Math.min(job.totals.wallSeconds, (atSeconds ?? Infinity) + NEAREST_SECONDS);
    const key = `${job.id} ${untilSeconds}`;
    if (this.#last?.key === key) return this.#last.input;
    const policy = { rules: [], isRulesOnly: true };
    const { ruleInput: input } = await this.#inTurn(() => replayJob(this.#reader, snapshot, policy, { untilSeconds }));
    this.#last = { key, input };
    return input;
  }

  async #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#replays >= MOST_AT_ONCE) {
      throw new Refusal('unavailable', `${MOST_AT_ONCE} replays are under way. Try again when one has ended.`);
    }
    this.#replays++;
    return work().finally(() => this.#replays--);
  }
}
