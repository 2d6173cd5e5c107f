// The story against a simulated environment, on a clock that takes no time.
import type { Action, Host, Job, JobNeeds } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type DemoJob, type Environment, type Slide, Stopped } from './environment.ts';
import { tellStory } from './story.ts';

const MiB = 2 ** 20;
const QUIET = {
  cpus: 2,
  otherLoad: 0.04,
  advises: true,
  verdict: 'helped',
  pressedAt: Infinity,
  failsAt: -1,
  stopsAt: Infinity,
};

function simulate(changes: Partial<typeof QUIET> = {}) {
  const { cpus, otherLoad, advises, verdict, pressedAt, failsAt, stopsAt } = { ...QUIET, ...changes };
  const names = ['a', 'b'].slice(0, cpus);
  const slides: Slide[] = [];
  const runs: (DemoJob & { isPooled: boolean; from?: number; changedAt?: number; who?: string; isCut?: true })[] = [];
  const state = { now: 0, calls: 0, loaded: '', mostAtOnce: 0, trialsUnderLoad: 0 };
  const loadOf = (name: string) => (name === state.loaded ? 0.97 : otherLoad);
  const change = { knob: 'workers', from: 2, to: 7, predictedGain: 3.5 };

  function job(id: string): Job {
    const run = runs[Number(id)];
    if (!run.isPooled || (!run.isCut && names.some((name) => loadOf(name) < 0.5))) run.from ??= state.now;
    const age = state.now - (run.from ?? Infinity);
    const isAdvised = advises && age > 3;
    if (isAdvised && run.kind !== 'crawler') run.changedAt ??= state.now;
    if (isAdvised && age >= pressedAt && !run.changedAt) Object.assign(run, { changedAt: state.now, who: 'ada' });
    const isJudged = state.now > Number(run.changedAt) + 4;
    const action = {
      ...change,
      who: run.who,
      rule: 'few',
      verdict: isJudged ? verdict : 'pending',
      measuredGain: 2.71,
    };
    const isDone = age > (run.flags?.length ? 20 : 55);
    const allocation = Number(id) > 0 ? { memoryBytes: 70 * MiB, memoryFrom: 'model' } : { memoryBytes: 256 * MiB };
    const attempts = run.from === undefined ? [] : [{}];
    return {
      name: run.kind,
      state: isDone ? 'succeeded' : run.isCut ? 'cancelled' : run.from === undefined ? 'queued' : 'running',
      headline: { text: 'The headline.' },
      findings: isAdvised ? [{ id: 'few', summary: 'Both workers are taken.' }] : [],
      recommendation: isAdvised && !run.changedAt && !isDone ? { ...change, finding: 'few' } : null,
      actions: run.changedAt ? [action as Action] : [],
      submission: run.isPooled ? { attempts, allocation: { cores: 1, ...allocation } } : null,
      match: { summary: attempts.length ? 'b is the only host.' : 'The job waits.' },
    } as Job;
  }
  const countRunning = () => runs.filter((_, id) => job(String(id)).state === 'running').length;
  const add = (work: DemoJob, isPooled: boolean) => String(runs.push({ ...work, isPooled }) - 1);
  const answer = async <Result>(read: () => Result) => {
    if (state.calls++ === failsAt) throw new Error('The server is away.');
    return read();
  };
  const hostOf = (name: string) => {
    const cpu = loadOf(name);
    return { name, state: cpu < 0.5 ? 'idle' : 'busy', load: { cpu }, benchmarks: { due: [] } } as Host;
  };
  const needsOf = (id: string) => {
    const settings =
      runs[Number(id)].changedAt && verdict === 'helped' ? [{ knob: 'workers', value: 7, gain: 2.71 }] : [];
    return {
      predicted: null,
      next: { settings },
      used: { seconds: runs[Number(id)].flags?.length ? 20 : 55 },
    } as JobNeeds;
  };
  const env: Environment = {
    nowSeconds: () => state.now,
    async sleep(seconds) {
      state.mostAtOnce = Math.max(state.mostAtOnce, countRunning());
      state.now += seconds;
      if (state.now >= stopsAt) throw new Stopped();
    },
    show: (slide) => slides.push(slide),
    startAgents: () => names,
    hosts: () => answer(() => names.map(hostOf)),
    startLoad: (loaded) => Object.assign(state, { loaded }),
    stopLoad: () => Object.assign(state, { loaded: '' }),
    submit: (work) => answer(() => add(work, true)),
    run: (work) => answer(() => add(work, false)),
    job: (id) => answer(() => job(id)),
    needs: (id) => answer(() => needsOf(id)),
    async apply(id) {
      if (state.loaded) state.trialsUnderLoad++;
      Object.assign(runs[Number(id)], { changedAt: state.now, who: 'demo' });
    },
    async endJobs() {
      for (const run of runs) run.isCut = true;
    },
  };
  return { env, slides, runs, state, countRunning, words: () => slides.map(({ text }) => text).join('\n') };
}

async function told(changes?: Partial<typeof QUIET>) {
  const simulated = simulate(changes);
  await tellStory(simulated.env);
  return simulated;
}

test('on a quiet machine every scene comes about, with the figures that were measured', async () => {
  const { words, slides, runs } = await told();
  const sayings = ['a is idle, at 4%', 'a is busy, at 97%', '256 MiB. b is the only host', 'a is idle', 'Both workers'];
  const later = ['gain of 3.50×', 'helped: 2.71×', '70 MiB, learned', 'workers=7', '20 s, against 55 s', 'The tuner'];
  expect(words()).toMatch(new RegExp([...sayings, ...later].join('.*'), 's'));
  expect(slides.flatMap(({ countdown }) => countdown?.seconds ?? [])).toEqual([10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
  expect(runs).toMatchObject([
    { who: 'demo' },
    { flags: ['--workers', '7'], isPooled: true },
    { kind: 'archive' },
    { kind: 'fetch' },
  ]);
});

test('a press of Apply ends the countdown', async () => {
  const { words, slides, runs } = await told({ pressedAt: 20 });
  expect(slides.findLast(({ countdown }) => countdown)?.countdown?.seconds).toBeGreaterThan(1);
  expect([runs[0].who, words()]).toEqual(['ada', expect.stringContaining('Applied by ada')]);
});

test.each<[Partial<typeof QUIET>, RegExp]>([
  [{ otherLoad: 0.8 }, /has other work.*adds none.*outside the pool.*helped/s],
  [{ cpus: 1 }, /a single agent.*The job waits.*a is idle.*helped/s],
  [{ advises: false }, /No change is advised.*nothing is applied.*no gain to measure.*starts as before/s],
  [{ verdict: 'inconclusive' }, /no gain is claimed.*starts as before/s],
  [{ failsAt: 0 }, /did not come about. The server is away.*helped/s],
])('with %j the captions say so', async (changes, words) => {
  expect((await told(changes)).words()).toMatch(words);
});

test('whatever happens, it reaches its end, one job at a time, and claims no gain that it did not see', async () => {
  const variations = fc.record({
    cpus: fc.constantFrom(1, 2),
    otherLoad: fc.constantFrom(0, 0.9),
    advises: fc.boolean(),
    verdict: fc.constantFrom('helped', 'hurt', 'no-change', 'inconclusive', 'pending'),
    pressedAt: fc.nat(60),
    failsAt: fc.nat(150),
  });
  const holds = fc.asyncProperty(variations, async (changes) => {
    const { words, slides, state, countRunning } = await told(changes);
    expect([...new Set(slides.map(({ step }) => step?.number))]).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    expect([state.loaded, state.trialsUnderLoad, countRunning()]).toEqual(['', 0, 0]);
    expect(state.mostAtOnce).toBeLessThan(2);
    expect(state.now).toBeLessThan(340);
    expect(words()).not.toMatch(changes.verdict === 'helped' ? /undefined|NaN/ : /undefined|NaN|helped|against/);
  });
  await fc.assert(holds, { seed: 1, numRuns: 80 });
});

test('a stop is not taken for a failed scene', async () => {
  const { env, words } = simulate({ stopsAt: 30 });
  await expect(tellStory(env)).rejects.toThrow(Stopped);
  expect(words()).not.toContain('did not come about');
});
