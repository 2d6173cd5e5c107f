// What the rules benchmark runs: the samples of a real job, and a hundred rules.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Chart, Job, Samples, SeriesList, Status } from '@scansion/protocol';
import { type Rig, SCANSION } from './rig.ts';

export interface Recording {
  host: string;
  status: Pick<Status, 'pattern' | 'knobs'>;
  /** A second each. */
  samples: Samples[];
}

const RECORDED = { fromSeconds: 3, toSeconds: 9 };
const RULES = 'packages/analysis/rules';

/** A farm that has too few workers, so that rules and models have something to say throughout. */
export async function recordFarm(rig: Rig): Promise<Recording> {
  const list = join(rig.directory, 'list');
  writeFileSync(list, '0.2\n'.repeat(110));
  await rig.run([...SCANSION, 'run', '--name', 'farm', '--', 'xargs', '-a', list, '-P', '2', '-n', '1', 'sleep']);
  const { host, knobs, patternProgram } = await rig.get<Job>('/jobs/farm');
  const samples = Array.from({ length: RECORDED.toSeconds - RECORDED.fromSeconds + 1 }, (): Samples => ({}));
  for (const { focus } of (await rig.get<SeriesList>('/jobs/farm/series')).foci) {
    for (const { metric, buckets } of (await rig.get<Chart>(`/jobs/farm/chart?focus=${encodeURIComponent(focus)}`))
      .series) {
      for (const [atSeconds, , value] of buckets) {
        const second = samples[atSeconds - RECORDED.fromSeconds];
        if (second) second[focus] = { ...second[focus], [metric]: value };
      }
    }
  }
  const pattern = { kind: 'farm', program: patternProgram ?? '' } as const;
  return { host, samples, status: { pattern, knobs: knobs.map((knob) => ({ ...knob, available: true })) } };
}

/** The built-in rules again and again under new ids, for any pattern, so that every rule runs on every job. */
export function makeRules(count: number): { name: string; text: string }[] {
  const texts = readdirSync(RULES).map((name) => readFileSync(join(RULES, name), 'utf8'));
  return Array.from({ length: count }, (_, index) => {
    const text = texts[index % texts.length] ?? '';
    return {
      name: `${index}.yaml`,
      text: text.replace(/^id: .*/m, `id: copy-${index}`).replace(/^pattern: .*\n/m, ''),
    };
  });
}
