// How each rule stands: its record on all jobs, and its health on those that run now.
import { evaluateRule, missingOf, outOfScope, type Rule } from '@scansion/analysis/rules';
import type { RuleDetail, RuleHealth, RuleSummary, TrackRecord } from '@scansion/protocol';
import type { Ledger } from '../jobs/ledger.ts';
import type { Entry, Rulebook } from '../jobs/rulebook.ts';
import { NO_RECORD, readFirings, readTrackRecords } from '../store/read-track-records.ts';
import { readVersions } from '../store/rule-versions.ts';
import type { Reader } from '../store/transaction.ts';

type Sampled = { scope: Parameters<typeof outOfScope>[1]; variables: Parameters<typeof evaluateRule>[1] };

/** Health is judged on this many running jobs at most. */
const MOST_JOBS = 200;

function healthOf(rule: Rule, sampled: Sampled[]): RuleHealth {
  const own = rule.mode === 'off' || rule.fix ? [] : sampled.filter(({ scope }) => outOfScope(rule, scope) === null);
  const results = own.map(({ variables }) => evaluateRule(rule, variables));
  const lacking = own.filter((_, at) => results[at] === 'no-data');
  const missing = [...new Set(lacking.flatMap(({ variables }) => missingOf(rule, variables)))];
  const cause =
    missing.length > 0 ? `No value for ${missing.join(', ')}.` : 'A number is not finite, as after a division by zero.';
  return {
    state: own.length === 0 ? 'idle' : lacking.length > 0 ? 'no-data' : 'ok',
    jobs: own.length,
    firing: results.filter((result) => typeof result !== 'string').length,
    lacking: lacking.length,
    note: lacking.length > 0 ? cause : null,
  };
}

function summaryOf(entry: Entry, records: Map<string, TrackRecord>, sampled: Sampled[]): RuleSummary {
  const { id, rule, text, builtInText, version, fault = null } = entry;
  const { mode = 'off', patterns = null, priority = 0, about = '' } = rule ?? {};
  const origin = builtInText === null ? 'custom' : text === builtInText ? 'built-in' : 'overridden';
  const broken = { state: 'broken', jobs: 0, firing: 0, lacking: 0, note: fault } as const;
  const health = rule ? healthOf(rule, sampled) : broken;
  return {
    id,
    mode,
    patterns,
    fixes: rule?.fix?.findings,
    priority,
    about,
    origin,
    version,
    record: records.get(id) ?? NO_RECORD,
    health,
  };
}

export class Standing {
  readonly #reader: Reader;
  readonly #ledger: Ledger;
  readonly #rulebook: Rulebook;

  constructor(reader: Reader, ledger: Ledger, rulebook: Rulebook) {
    this.#reader = reader;
    this.#ledger = ledger;
    this.#rulebook = rulebook;
  }

  async list(): Promise<RuleSummary[]> {
    const records = await readTrackRecords(this.#reader);
    const sampled = this.#sample(this.#rulebook.rules);
    const all = this.#rulebook.entries.map((entry) => summaryOf(entry, records, sampled));
    return [...all.filter(({ fixes }) => !fixes), ...all.filter(({ fixes }) => fixes)];
  }

  async detail(id: string): Promise<RuleDetail> {
    const entry = this.#rulebook.find(id);
    const summary = summaryOf(
      entry,
      await readTrackRecords(this.#reader),
      this.#sample(entry.rule ? [entry.rule] : []),
    );
    const [versions, firings] = [await readVersions(this.#reader, id), await readFirings(this.#reader, id)];
    return { ...summary, text: entry.text, builtInText: entry.builtInText, versions, firings };
  }

  #sample(rules: readonly Rule[]): Sampled[] {
    const names = new Set(rules.flatMap(({ reads }) => reads));
    const inputs = [...this.#ledger.running.values()].flatMap(({ ruleInput }) => ruleInput ?? []);
    return inputs.slice(-MOST_JOBS).map(({ scope, variables }) => ({ scope, variables: variables(names) }));
  }
}
