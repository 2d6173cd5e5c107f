// Drawn cases through the real analysis and its rules, in simulated time.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseRule } from '@scansion/analysis/rules';
import { SimulatedFarm } from '../packages/analysis/src/simulated-farm.fixture.ts';
import { ROOT } from '../tests/support/paths.ts';
import { mean, median, seeded } from './statistics.ts';
import { bestOf, type Case, CLIMB_SECONDS, drawCase, hillClimber, MOVE_SECONDS, rateOf } from './tuning-curves.ts';

const RUN_SECONDS = 120;

function builtInRules() {
  const folder = join(ROOT, 'packages/analysis/rules');
  return readdirSync(folder)
    .sort()
    .map((name) => parseRule(readFileSync(join(folder, name), 'utf8'), name));
}

type Rules = ReturnType<typeof builtInRules>;
const shareOf = (holds: boolean[]) => mean(holds.map(Number));

function play(one: Case, seed: number, rules: Rules, tuner: 'auto' | 'hill' | 'none') {
  const job = new SimulatedFarm(tuner === 'auto' ? rules : [], { ...one, seed, warns: false });
  const climb = hillClimber(one.workers);
  const curveAt = (seconds: number) => (seconds >= MOVE_SECONDS && one.later) || one.slowdown;
  const [shares, possible]: [number[], number[]] = [[], []];
  job.analysis.setAuto(tuner === 'auto');
  // The baselines need no analysis.
  if (tuner !== 'auto') job.analysis.observe = () => [];
  for (let second = 0; second < RUN_SECONDS; second++) {
    const slowdown = curveAt(second);
    const { rate } = bestOf(one, slowdown);
    job.load.slowdown = slowdown;
    shares.push(rateOf(one, slowdown, job.load.workers) / rate);
    possible.push(rate / one.taskSeconds);
    job.run(1);
    if (tuner === 'hill' && job.seconds % CLIMB_SECONDS === 0) job.turn(climb(job.tasksDone(CLIMB_SECONDS)));
  }
  // A brief try of another count does not change where it stands.
  const shareAfter = (seconds: number) => median(shares.slice(seconds, seconds + 7));
  const movedSeconds = one.later ? MOVE_SECONDS : 0;
  const predictions = job.analysis.actions.flatMap(
    ({ from, to, atSeconds, predictedGain, predictedInterval: [low, high] = [0, 0] }) => {
      const truth = rateOf(one, curveAt(atSeconds), Number(to)) / rateOf(one, curveAt(atSeconds), Number(from));
      return predictedGain
        ? { error: Math.abs(predictedGain / truth - 1), isInside: truth >= low && truth <= high }
        : [];
    },
  );
  const lost = 1 - mean(job.done) / mean(possible);
  return {
    after20: shareAfter(20),
    after60: shareAfter(movedSeconds + 60),
    afterMove: shareAfter(MOVE_SECONDS + 20),
    lost,
    predictions,
    actions: job.analysis.actions,
  };
}

/** Of the trials of a knob that does nothing, on a host whose speed jumps by up to a fifth and wanders by up to 5%. */
export function falseVerdictShare(count: number, seed: number): number {
  const [random, rules] = [seeded(seed), builtInRules()];
  const verdicts = Array.from({ length: count }, (_, index) => {
    const noisy = {
      seed: seed + index,
      noise: 0.02 + 0.18 * random(),
      wander: 0.05 * random(),
      taskSpread: 0.4 * random(),
    };
    const job = new SimulatedFarm(rules, {
      ...noisy,
      warns: false,
      workers: 8,
      cpuShare: 0.005,
      taskSeconds: 0.02,
      slowdown: (busy) => busy,
    });
    job.run(4 + Math.floor(8 * random()));
    // A person's changes, and the tuner's own.
    if (index % 2 === 0) job.tune(12).conclude();
    else {
      job.analysis.setAuto(true);
      job.run(20);
    }
    return job.analysis.actions.map(({ verdict }) => verdict);
  });
  return shareOf(verdicts.flat().map((verdict) => verdict === 'helped' || verdict === 'hurt'));
}

export function simulate(count: number, seed: number) {
  const [random, rules] = [seeded(seed), builtInRules()];
  return Array.from({ length: count }, (_, index) => {
    const one = drawCase(index, random);
    const [auto, hill, none] = (['auto', 'hill', 'none'] as const).map((tuner) =>
      play(one, seed + index, rules, tuner),
    );
    return { one, auto, hill, none } as { one: Case } & Record<'auto' | 'hill' | 'none', ReturnType<typeof play>>;
  });
}

export function summarise(results: ReturnType<typeof simulate>) {
  const ofTuner = (tuner: 'auto' | 'hill' | 'none') => ({
    goodAfter20: shareOf(results.map((each) => each[tuner].after20 >= 0.9)),
    goodAfterMove: shareOf(results.flatMap((each) => (each.one.later ? each[tuner].afterMove >= 0.9 : []))),
    badAfter60: results.filter((each) => each[tuner].after60 < 0.8).length,
    lost: mean(results.map((each) => each[tuner].lost)),
    lostFromBest: mean(
      results.flatMap((each) => (each.one.start === 'best' && !each.one.later ? each[tuner].lost : [])),
    ),
  });
  const predictions = results.flatMap(({ auto }) => auto.predictions);
  return {
    cases: results.length,
    auto: ofTuner('auto'),
    hill: ofTuner('hill'),
    none: ofTuner('none'),
    changes: mean(results.map(({ auto }) => auto.actions.length)),
    medianError: median(predictions.map(({ error }) => error)),
    insideInterval: shareOf(predictions.map(({ isInside }) => isInside)),
  };
}
