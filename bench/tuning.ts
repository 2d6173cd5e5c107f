// `--auto` against the best fixed setting that a sweep finds: `npm run bench -- tuning [WORKLOAD…]`.
import { setTimeout as delay } from 'node:timers/promises';
import { type Chart, FARM_FOCUS, type Job } from '@scansion/protocol';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { mean, median } from './statistics.ts';
import { makeWorkloads, type Workload } from './tuning-workloads.ts';

const SECONDS = { warmUp: 2, fixed: 6, fromBad: 22, fromBest: 30, reference: 8, shift: 8, window: 3 };
const GOOD_SHARE = 0.9;
let runs = 0;

/** Runs the job for a while. `rates[n]` is the tasks that it finished in its second n + 1. */
async function observe(rig: Rig, args: (string | number)[], seconds: number) {
  const name = `run-${++runs}`;
  const running = rig.run([...SCANSION, 'run', '--quiet', '--name', name, ...args.map(String)]).catch(() => {});
  await delay(seconds * 1000 + 500);
  const [job, chart] = await Promise.all([rig.get<Job>(`/jobs/${name}`), rig.get<Chart>(`/jobs/${name}/chart`)]);
  await rig.run([...SCANSION, 'cancel', name]);
  await running;
  const series = chart.series.find(({ metric, focus }) => metric === 'farm.tasksPerSecond' && focus === FARM_FOCUS);
  const bySecond = new Map(series?.buckets.map(([at, , rate]) => [at, rate]));
  return { job, rates: Array.from({ length: seconds }, (_, index) => bySecond.get(index + 1) ?? Number.NaN) };
}

const meanRate = (rates: number[]) => mean(rates.filter(Number.isFinite));

async function measure(rig: Rig, { name, settings, command, shifts }: Workload) {
  const sweep = [];
  for (const setting of settings) {
    const { rates } = await observe(rig, command(setting, 0), SECONDS.fixed);
    sweep.push({ setting, rate: meanRate(rates.slice(SECONDS.warmUp)) });
  }
  const best = sweep.reduce((most, each) => (each.rate > most.rate ? each : most));
  const shiftSeconds = shifts ? SECONDS.shift : 0;
  // The machine's speed wanders, so each tuned run is set against the fixed runs on either side of it.
  const fixedRate = async () =>
    meanRate((await observe(rig, command(best.setting, 0), SECONDS.reference)).rates.slice(SECONDS.warmUp));
  const first = await fixedRate();
  const bad = await observe(
    rig,
    ['--auto', ...command(settings[0] ?? 1, shiftSeconds)],
    shiftSeconds + SECONDS.fromBad,
  );
  const second = await fixedRate();
  const good = await observe(rig, ['--auto', ...command(best.setting, 0)], SECONDS.fromBest);
  const [besideBad, besideGood] = [mean([first, second]), mean([second, await fixedRate()])];
  const rates = bad.rates.slice(shiftSeconds);
  const windows = rates.slice(SECONDS.window - 1).map((_, at) => meanRate(rates.slice(at, at + SECONDS.window)));
  const reached = windows.findIndex((rate) => rate >= GOOD_SHARE * besideBad);
  const actions = [...bad.job.actions, ...good.job.actions];
  return {
    name,
    sweep,
    bestSetting: best.setting,
    secondsToGood: reached < 0 ? null : reached,
    finalShare: meanRate(rates.slice(-5)) / besideBad,
    shareFromBest: meanRate(good.rates.slice(SECONDS.warmUp)) / besideGood,
    changesFromBad: bad.job.actions.map(({ knob, from, to, verdict }) => `${knob} ${from}→${to} ${verdict}`),
    changesFromBest: good.job.actions.length,
    predictionErrors: actions.flatMap(({ predictedGain, measuredGain, undoes }) =>
      predictedGain && measuredGain && undoes === null ? [Math.abs(predictedGain / measuredGain - 1)] : [],
    ),
  };
}

export async function tuning(names: string[]) {
  const workloads = await withServer(async (rig) => {
    const all = makeWorkloads(rig.directory);
    const unknown = names.find((name) => !all.some((each) => each.name === name));
    if (unknown)
      throw new Error(`No workload is named ${unknown}. Choose from: ${all.map(({ name }) => name).join(', ')}.`);
    const results = [];
    for (const each of all) if (names.length === 0 || names.includes(each.name)) results.push(await measure(rig, each));
    return results;
  });
  const errors = workloads.flatMap(({ predictionErrors }) => predictionErrors);
  const figures = { workloads, predictions: errors.length, medianPredictionError: median(errors) };
  const percent = (share: number) => `${Math.round(share * 100)}%`;
  const lines = workloads.flatMap((each) => [
    `${each.name}: best at ${each.bestSetting} (${each.sweep.map(({ setting, rate }) => `${setting}: ${rate.toFixed(1)}/s`).join(', ')})`,
    `  from a bad start  ${each.secondsToGood === null ? 'never at 90%' : `90% after ${each.secondsToGood} s`}, ends at ${percent(each.finalShare)}; ${each.changesFromBad.join(', ') || 'no change'}`,
    `  from the best     ${percent(each.shareFromBest)}, with ${each.changesFromBest} changes`,
  ]);
  return { figures, lines: [...lines, `Median error of ${errors.length} predicted gains: ${percent(median(errors))}`] };
}
