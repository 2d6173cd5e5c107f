// npm run bench -- fixes [NAME…]
// Follows each faulty program's top fix with no person's help, and sets its gain against the best known cure's.

import { format, type Job, topFixOf } from '@scansion/protocol';
import { CORPUS, NEEDS_CODE, ON_TWO_CORES, type Program, prepare } from './corpus.ts';
import { type Rig, withServer } from './rig.ts';
import { median } from './statistics.ts';

const REAL_GAIN = 1.2;
const ENOUGH_OF_THE_CURE = 0.8;

async function follow(rig: Rig, { name, script, cure = '' }: Program) {
  const scansion = async (words: string, as: string, SCRIPT = '') => {
    await rig.bash(`${ON_TWO_CORES} $S ${words} >/dev/null`, { env: { SCRIPT } }).done;
    return rig.get<Job>(`/jobs/${as}`);
  };
  const run = (as: string, line: string) => scansion(`run --quiet --name ${as} -- bash -c "$SCRIPT"`, as, line);
  const before = await run(name, script);
  const fix = topFixOf(before);
  const [rerun] = (fix?.kind === 'rerun' && (await scansion(`rerun ${name} --fix`, name)).reruns) || [];
  const cureGain = before.totals.wallSeconds / (await run(`${name}-cured`, cure)).totals.wallSeconds;
  const { gain = null, predictedGain = null, verdict = 'not tried' } = rerun ?? {};
  return { name, rule: fix?.rule ?? 'no fix', cureGain, gain, predictedGain, verdict };
}

export async function fixes(names: string[]) {
  const results: Awaited<ReturnType<typeof follow>>[] = [];
  await withServer(async (rig) => {
    await prepare(rig);
    for (const program of CORPUS.filter(
      ({ name, cure }) => cure && (names.length > 0 ? names.includes(name) : !NEEDS_CODE.test(name)),
    )) {
      const result = await follow(rig, program);
      results.push(result);
      const { name, rule, verdict, predictedGain, gain, cureGain } = result;
      console.error(
        `${name}: ${rule}, ${verdict}; predicted ${format(predictedGain, 'gain')}, measured ${format(gain, 'gain')}, cure ${format(cureGain, 'gain')}`,
      );
    }
  });
  const real = results.filter(({ cureGain }) => cureGain >= REAL_GAIN);
  const figures = {
    curable: real.length,
    cured: real.filter(({ gain, cureGain }) => (gain ?? 0) >= ENOUGH_OF_THE_CURE * cureGain).length,
    slower: results.filter(({ verdict }) => verdict === 'hurt' || verdict === 'inconclusive').length,
    medianError: median(
      results.flatMap(({ gain, predictedGain }) => (gain && predictedGain ? Math.abs(predictedGain / gain - 1) : [])),
    ),
    results,
  };
  return {
    figures,
    lines: [
      `Of ${figures.curable} programs that a setting can cure, ${figures.cured} got ${format(ENOUGH_OF_THE_CURE, 'share')} of the cure's gain`,
      `Left slower, or failed: ${figures.slower} of ${results.length}`,
      `Median error of the predicted gain: ${format(figures.medianError, 'share')}`,
    ],
  };
}
