// npm run bench -- tuning [simulated | real] [CASES] [SEED]
// `--auto` on drawn curves, beside plain hill climbing and no tuning.
import { format, Refusal } from '@scansion/protocol';
import { withServer } from './rig.ts';
import { mean, median, seeded } from './statistics.ts';
import { drawRealCase, onProcesses } from './tuning-processes.ts';
import { falseVerdictShare, simulate, summarise } from './tuning-simulation.ts';

const CASES = { simulated: 500, real: 12 };
/** These wait, so several can run side by side. */
const REAL_AT_ONCE = 6;
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

function simulated(count: number, seed: number) {
  const all = simulate(count, seed);
  const families = [...new Set(all.map(({ one }) => one.family))];
  const short = summarise(all.filter(({ one }) => one.taskSeconds < 1));
  const byFamily = Object.fromEntries(
    families.map((family) => [family, summarise(all.filter(({ one }) => one.family === family))]),
  );
  const falseVerdicts = falseVerdictShare(Math.ceil(count / 2), seed);
  const describe = ({ goodAfter20, badAfter60, lost, lostFromBest }: typeof short.auto) =>
    `${percent(goodAfter20)} within 90% after 20 s, ${badAfter60} under 80% after 60 s, ${percent(lost)} of the work lost` +
    (Number.isNaN(lostFromBest) ? '' : `, ${percent(lostFromBest)} from the best`);
  const lines = [
    `${short.cases} simulated cases with tasks under a second:`,
    `  the tuner      ${describe(short.auto)}`,
    `  hill climbing  ${describe(short.hill)}`,
    `  no tuning      ${describe(short.none)}`,
    `  predicted gains: a median error of ${percent(short.medianError)}, and ${percent(short.insideInterval)} inside their interval`,
    `  20 s after a peak has moved, ${percent(short.auto.goodAfterMove)} are within 90% of it`,
    `  helped or hurt, of a knob that does nothing: ${percent(falseVerdicts)}`,
    ...Object.entries(byFamily).map(
      ([family, { auto, hill }]) => `${family}: ${describe(auto)}; hill climbing lost ${percent(hill.lost)}`,
    ),
  ];
  return { figures: { ...short, falseVerdicts, byFamily }, lines };
}

async function real(count: number, seed: number) {
  const random = seeded(seed);
  const drawn = Array.from({ length: 2 * count }, (_, at) => ({ index: 7 * at, one: drawRealCase(7 * at, random) }));
  const cases = drawn.flatMap(({ index, one }) => (one ? { index, one } : [])).slice(0, count);
  const results: Awaited<ReturnType<typeof onProcesses>>[] = [];
  await withServer(async (rig) => {
    for (let first = 0; first < cases.length; first += REAL_AT_ONCE) {
      results.push(
        ...(await Promise.all(
          cases.slice(first, first + REAL_AT_ONCE).map(({ one, index }) => onProcesses(rig, one, index)),
        )),
      );
    }
  });
  const total = (tuner: 'auto' | 'hill') =>
    `${results.filter((each) => each[tuner].after20 >= 0.9).length} within 90% after 20 s, ` +
    `${results.filter((each) => each[tuner].after60 < 0.8).length} under 80% after 60 s, ${percent(mean(results.map((each) => each[tuner].lost)))} of the work lost`;
  const lines = [
    ...results.map(
      ({ family, start, farm, auto, steps }) =>
        `${family}, ${farm}, from ${start}: ${format(auto.after20, 'share')} after 20 s, ${format(auto.after60, 'share')} after 60 s, ${percent(auto.lost)} lost; ${steps}`,
    ),
    `${results.length} cases on real processes:`,
    `  the tuner      ${total('auto')}`,
    `  hill climbing  ${total('hill')}`,
    `  no tuning      ${percent(1 - mean(results.map(({ untuned }) => untuned)))} of the work lost, going by the curves`,
    `  predicted gains: a median error of ${percent(median(results.flatMap(({ errors }) => errors)))} against the measured ones`,
  ];
  return { figures: results, lines };
}

export async function tuning([kind, count, seed = '1']: string[]) {
  if ((kind && !Object.hasOwn(CASES, kind)) || ![count ?? '1', seed].every((text) => /^[1-9]\d{0,4}$/.test(text))) {
    throw new Refusal('bad-input', 'Give simulated or real, and then CASES and SEED as whole numbers.');
  }
  const parts = {
    simulated: kind === 'real' ? undefined : simulated(Number(count ?? CASES.simulated), Number(seed)),
    real: kind === 'simulated' ? undefined : await real(Number(count ?? CASES.real), Number(seed)),
  };
  return {
    figures: { simulated: parts.simulated?.figures, real: parts.real?.figures },
    lines: Object.values(parts).flatMap((part) => part?.lines ?? []),
  };
}
