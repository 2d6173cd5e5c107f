// Follows one rule through a replay.
import { fixBy, type JobAnalysis } from '@scansion/analysis';
import { evaluateRule, outOfScope, type Rule } from '@scansion/analysis/rules';
import type { Job, ReplayedRule, Stretch } from '@scansion/protocol';

/** Past this many, a new stretch is joined to the last. */
const MOST_STRETCHES = 500;

export class StretchLog {
  /** The rule under an id of its own, and run whatever its mode. */
  readonly rule: Rule;
  readonly result: ReplayedRule = { stretches: [], samples: 0, noDataSamples: 0 };
  #open: Stretch | undefined;
  #sampledSeconds = 0;

  constructor(rule: Rule, id: string) {
    this.rule = { ...rule, id, mode: 'shadow' };
  }

  /** A fix runs on findings, and holds for as long as each does. */
  tryAsFix(job: Job): void {
    for (const finding of job.findings.filter(({ id }) => this.rule.fix?.findings.includes(id))) {
      this.result.samples++;
      const { summary } = fixBy(this.rule, finding, job) ?? {};
      if (summary === undefined) continue;
      for (const { fromSeconds, toSeconds } of finding.spans)
        this.result.stretches.push({
          fromSeconds,
          toSeconds: toSeconds ?? job.totals.wallSeconds,
          summary,
          proposal: null,
        });
    }
  }

  watch(analysis: JobAnalysis, atSeconds: number): void {
    if (this.rule.fix) return;
    this.#count(analysis);
    const diagnosis = analysis.firing.find(({ rule }) => rule === this.rule)?.state.diagnosis;
    const { stretches } = this.result;
    if (this.#open) this.#open.toSeconds = Math.max(this.#open.toSeconds, atSeconds);
    const [was, is] = [this.#open?.proposal, diagnosis?.proposal];
    if (!diagnosis) this.#open = undefined;
    else if (!this.#open || was?.knob !== is?.knob || was?.value !== is?.value) {
      const { summary, proposal } = diagnosis;
      if (stretches.length < MOST_STRETCHES)
        stretches.push({ fromSeconds: atSeconds, toSeconds: atSeconds, summary, proposal });
      this.#open = stretches.at(-1);
    }
  }

  #count({ ruleInput: input }: JobAnalysis): void {
    if (!input || input.atSeconds <= this.#sampledSeconds) return;
    this.#sampledSeconds = input.atSeconds;
    if (outOfScope(this.rule, input.scope) !== null) return;
    this.result.samples++;
    if (evaluateRule(this.rule, input.variables(this.rule.readsAnyKnob ? undefined : this.rule.reads)) === 'no-data')
      this.result.noDataSamples++;
  }
}
