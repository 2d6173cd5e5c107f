import { judgeRerun, median } from '@scansion/analysis';
import type { RuleDetail, TrackRecord } from '@scansion/protocol';
import { readTriedFixes } from './read-namesakes.ts';
import type { Reader } from './transaction.ts';

export const NO_RECORD: TrackRecord = {
  ...{ fired: 0, jobs: 0, inShadow: 0 },
  ...{ applied: 0, helped: 0, hurt: 0, predictionError: null },
};
const FIRINGS_SHOWN = 50;

/** The store loads no JSON extension. A quote inside a string is escaped, so only a real key can match. */
const field = (name: string) => `regexp_extract(action, '"${name}":"?([^",}]*)', 1)`;
const gain = (name: string) => `TRY_CAST(${field(name)} AS DOUBLE)`;

/** A fix is applied by a rerun. */
async function readFixRecords(reader: Reader): Promise<({ rule: string } & Partial<TrackRecord>)[]> {
  const reruns = (await readTriedFixes(reader)).map(({ before, after }) => judgeRerun(before, after));
  return [...new Set(reruns.flatMap(({ rule }) => rule ?? []))].map((rule) => {
    const own = reruns.filter((rerun) => rerun.rule === rule);
    const count = (wanted: string) => own.filter(({ verdict }) => verdict === wanted).length;
    const errors = own.flatMap(({ gain, predictedGain }) =>
      gain && predictedGain ? Math.abs(predictedGain / gain - 1) : [],
    );
    return {
      rule,
      applied: own.length,
      helped: count('helped'),
      hurt: count('hurt'),
      predictionError: errors.length > 0 ? median(errors) : null,
    };
  });
}

export async function readTrackRecords(reader: Reader): Promise<Map<string, TrackRecord>> {
  const firings = await reader.read<{ rule: string }>(
    `SELECT rule, count(*)::DOUBLE AS fired, count(DISTINCT job_key)::DOUBLE AS jobs,
            sum(is_shadow)::DOUBLE AS inShadow FROM firings GROUP BY rule`,
  );
  const actions = await reader.read<{ rule: string }>(
    `SELECT ${field('rule')} AS rule, count(*)::DOUBLE AS applied,
            count_if(${field('verdict')} = 'helped')::DOUBLE AS helped,
            count_if(${field('verdict')} = 'hurt')::DOUBLE AS hurt,
            median(abs(${gain('predictedGain')} / nullif(${gain('measuredGain')}, 0) - 1)) AS predictionError
     FROM actions WHERE contains(action, '"rule":"') GROUP BY ALL`,
  );
  const records = new Map<string, TrackRecord>();
  for (const { rule, ...part } of [...firings, ...actions, ...(await readFixRecords(reader))]) {
    records.set(rule, { ...(records.get(rule) ?? NO_RECORD), ...part });
  }
  return records;
}

export async function readFirings(reader: Reader, rule: string): Promise<RuleDetail['firings']> {
  const rows = await reader.read<{ job: string; name: string; atSeconds: number; isShadow: number; said: string }>(
    `SELECT id AS job, name, at_seconds AS atSeconds, is_shadow AS isShadow, said
     FROM (SELECT *, rowid AS place FROM firings WHERE rule = ? ORDER BY rowid DESC LIMIT ${FIRINGS_SHOWN})
     JOIN jobs USING (job_key) ORDER BY place DESC`,
    [rule],
  );
  return rows.map(({ said, isShadow, ...row }) => ({ ...row, isShadow: isShadow === 1, ...JSON.parse(said) }));
}
