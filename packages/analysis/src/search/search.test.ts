import { readdirSync, readFileSync } from 'node:fs';
import { stillHolds, syncFocus } from '@scansion/protocol';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { faultsOf } from '../faults.fixture.ts';
import { JobAnalysis } from '../index.ts';
import { parseRule } from '../rules/index.ts';

const RULES = new URL('../../rules/', import.meta.url);
const rules = readdirSync(RULES).map((name) => parseRule(readFileSync(new URL(name, RULES), 'utf8'), name));
const MiB = 2 ** 20;

/** A job of one process, whose starter obeys the search's orders. */
class Job {
  analysis = new JobAnalysis({ rules });
  seconds = 0;
  probes = [];
  profiles = [];
  pattern = null;
  hot = [{ name: 'solve', place: 'app', share: 0.8 }];

  /** `values` are the process's and so the job's. `more` has the other foci. */
  run(seconds, values, { host = {}, more = {}, program = 'app' } = {}) {
    for (let count = 0; count < seconds; count++) {
      const own = { 'threads.count': 4, ...values };
      const job = {
        'sample.seconds': 1,
        'cpu.usableCores': 2,
        'code.unseenCores': 0,
        'host.idleCores': 2 - own['cpu.cores'],
        ...own,
        ...host,
      };
      const samples = { '/Machine/a': job, [`/Machine/a/${program}`]: own, [`/Machine/a/${program}[7]`]: own, ...more };
      const { pattern, probes, profiles } = this;
      const status = { pattern, knobs: [], paused: false, probes, profiles };
      this.analysis.observe({ starter: 's', host: 'a', atSeconds: ++this.seconds, samples, ...status });
      for (const { command } of this.analysis.orders) {
        if (command.kind === 'probe') this.probes = command.probes;
        else this.profiles = [...this.profiles, this.#profile(command.request, program)];
      }
    }
    return this;
  }

  #profile({ id }, program) {
    const outcome = this.hot ? { state: 'done', hot: this.hot } : { state: 'failed', hot: [], note: 'Allow sampling.' };
    return { id, program, atSeconds: this.seconds, costSeconds: 0.05, ...outcome };
  }

  get headline() {
    return this.analysis.headline({ state: 'running', exitCode: null, totals: {} }).text;
  }

  node = (hypothesis, focus) =>
    this.analysis.views.search().nodes.find((n) => n.hypothesis === hypothesis && n.focus === focus);
}

const COMPUTING = { 'cpu.cores': 1 };
const CONTENDING = { 'cpu.cores': 1, 'wait.sync': 3 };
const SYNCING = { 'cpu.cores': 0.1, 'wait.io': 0.9, 'blocked.disk': 0.9 };

describe('the top finding', () => {
  test.each([
    [CONTENDING, {}, 'sync-waiting', 'app waits on a lock 75% of the time.'],
    [SYNCING, {}, 'io-blocking', 'app waits for the disk 90% of the time.'],
    [{ 'cpu.cores': 2, 'cpu.waitingThreads': 6 }, {}, 'cpu-starved', '8 busy threads share 2 cores'],
    [
      { 'cpu.cores': 0.5, 'cpu.waitingThreads': 0.5 },
      { 'host.idleCores': 0 },
      'cpu-starved',
      'other programs take 1.5',
    ],
    [
      { 'cpu.cores': 0.5, 'cpu.waitingThreads': 0.5 },
      { 'cpu.usableCores': 0.5, 'cpu.throttledShare': 1 },
      'cpu-starved',
      'its CPU quota allows only 0.5 cores',
    ],
    [
      { ...COMPUTING, 'cpu.systemCores': 0.6, 'io.callsPerSecond': 1e6, 'io.readBytesPerSecond': 1e6 },
      {},
      'small-io',
      '1 byte at a time',
    ],
    [
      { ...SYNCING, 'memory.majorFaultsPerSecond': 900 },
      { 'memory.stallShare': 0.5, 'memory.limitBytes': 64 * MiB },
      'memory-pressure',
      'within its limit of 64 MiB',
    ],
    [{ ...COMPUTING, 'memory.bytes': 62 * MiB }, { 'memory.limitBytes': 64 * MiB }, 'memory-pressure', 'running out'],
  ])('of %o and %o is %s', (values, host, id, words) => {
    const job = new Job().run(2, values, { host });
    expect(job.analysis.findings).toEqual([]);
    expect(job.node(id, '/Machine/a').state).toBe('testing');
    expect(job.run(1, values, { host }).analysis.findings[0]).toMatchObject({ id, focus: '/Machine/a/app[7]' });
    expect(job.headline).toContain(words);
  });

  test.each([
    ['threads wait on locks while the cores are full', { 'cpu.cores': 1.95, 'wait.sync': 4 }, {}],
    ['three threads share two cores', { 'cpu.cores': 2, 'cpu.waitingThreads': 1 }, {}],
    ['it writes a few short lines', { ...COMPUTING, 'cpu.systemCores': 0.15, 'io.callsPerSecond': 200 }, {}],
    ["the stalls are another job's", COMPUTING, { 'memory.stallShare': 0.6 }],
  ])('is only information when %s', (_, values, host) => {
    const job = new Job().run(10, values, { host });
    expect(faultsOf(job.analysis)).toEqual([]);
    const isFull = values['cpu.cores'] > 1.5;
    expect(job.headline).toMatch(isFull ? /^Nothing holds this job back\. app computes on/ : /^app works on only one/);
  });

  test('is none for a job that sleeps, or that stalls for one second', () => {
    const asleep = { 'cpu.cores': 0.05, 'blocked.timer': 1 };
    expect(new Job().run(5, asleep).run(1, SYNCING).run(5, asleep).analysis.findings).toEqual([]);
  });

  test('is the costlier of two, and after the end the one that cost more in all', () => {
    const job = new Job().run(20, SYNCING).run(6, { 'cpu.cores': 0.3, 'wait.io': 0.5, 'wait.sync': 1 });
    expect(faultsOf(job.analysis).map(({ id }) => id)).toEqual(['sync-waiting', 'io-blocking']);
    job.analysis.end(26);
    expect(faultsOf(job.analysis).map(({ id }) => id)).toEqual(['io-blocking', 'sync-waiting']);
    expect(job.analysis.findings[0].lostSeconds).toBeCloseTo(20, -1);
  });
});

test('a probe is on only while its parent is true, and its detail joins the sentence', () => {
  const job = new Job().run(2, CONTENDING);
  expect(job.probes).toEqual([]);
  expect(job.run(1, CONTENDING).probes).toContainEqual({ kind: 'waits', pid: 7 });
  expect(job.node('sync-waiting', '/Sync').state).toBe('testing');
  job.run(2, CONTENDING, { more: { '/Sync/mutex 0x1': { 'wait.sync': 2.9 } } });
  expect(job.headline).toBe('app waits on a lock 75% of the time, most of all on the mutex at 0x1.');
  expect(job.run(3, { 'cpu.cores': 0 }).probes).toEqual([]);
  expect(job.node('sync-waiting', '/Sync/mutex 0x1')).toMatchObject({ state: 'true', current: false });
});

describe('a sentence that names a file has a twin without it', () => {
  const on = (file) => ({ more: { [syncFocus(file)]: { 'wait.io': 0.9 } } });
  const SAID = 'app waits for the disk 90% of the time';
  /** What a link that hides commands is left with. */
  const hidden = ({ findings }) =>
    findings
      .flatMap((finding) => [finding, ...finding.spans])
      .flatMap((one) => [one.redactedSummary ?? one.summary, one.redactedLatestSummary ?? one.latestSummary])
      .filter(Boolean);
  const thrice = () =>
    new Job()
      .run(12, SYNCING, on('/data/first'))
      .run(5, { 'cpu.cores': 0 })
      .run(7, SYNCING, on('…/second'))
      .run(5, { 'cpu.cores': 0 })
      .run(7, SYNCING, on('/data/third'));

  test('in the headline, and in every span while it holds and afterwards', () => {
    const { analysis } = thrice();
    expect(analysis.headline({ state: 'running', exitCode: null, totals: {} })).toMatchObject({
      text: `${SAID}, most of all on /data/third.`,
      redactedText: `${SAID}.`,
      finding: { id: 'io-blocking', focus: analysis.findings[0].focus },
    });
    expect(hidden(analysis)).toEqual(Array(4).fill(expect.stringMatching(/of the time\.$/)));
    analysis.end(36);
    expect(hidden(analysis)).toEqual(Array(3).fill(expect.stringMatching(/of the time\.$/)));
    expect(analysis.headline({ state: 'succeeded', exitCode: 0, totals: { wallSeconds: 36 } })).toMatchObject({
      text: expect.stringMatching(/^Succeeded.*first\. It could/),
      redactedText: expect.stringMatching(/^Succeeded.*of the time\. It could/),
    });
  });

  test('also when it was saved in version 1, which had none', () => {
    const { analysis } = thrice();
    const text = JSON.stringify(analysis.save(), (key, value) => (key.startsWith('redacted') ? undefined : value));
    expect(new JobAnalysis({ rules }, { ...JSON.parse(text), version: 1 }).save()).toEqual(analysis.save());
  });
});

test('nothing is switched on while the budget is spent', () => {
  const job = new Job().run(5, CONTENDING, { host: { 'search.cores': 0.05 } });
  expect([job.probes, job.profiles]).toEqual([[], []]);
  expect(job.node('sync-waiting', '/Sync').state).toBe('deferred');
  expect(job.analysis.views.search()).toMatchObject({ cost: expect.closeTo(0.05), budget: 0.02 });
  expect(job.run(10, CONTENDING).probes).not.toEqual([]);
});

test('a hot program is profiled ever more seldom, and its function is named', () => {
  const job = new Job().run(6, COMPUTING);
  const hot = job.analysis.findings.filter(({ id }) => id === 'cpu-bound');
  expect(hot.map(({ focus }) => focus)).toEqual(['/Machine/a/app[7]', '/Code/solve']);
  expect(job.headline).toMatch(/^app works on only one of its 2 cores.*solve/);
  expect(job.run(300, COMPUTING).profiles).toHaveLength(6);
  expect(new Set(job.profiles.map(({ id }) => id)).size).toBe(6);
});

test('a profile that fails says why, and is not tried again soon', () => {
  const job = Object.assign(new Job(), { hot: null }).run(60, COMPUTING);
  expect(job.profiles).toHaveLength(1);
  expect(job.node('cpu-bound', '/Code')).toMatchObject({ state: 'unknown', note: 'Allow sampling.' });
});

test('it follows a job through its phases', () => {
  const job = new Job().run(10, SYNCING, { program: 'tar' }).run(10, CONTENDING, { program: 'link' });
  expect(faultsOf(job.analysis)).toMatchObject([
    { id: 'sync-waiting', focus: '/Machine/a/link[7]', spans: [{ fromSeconds: 9, toSeconds: null }] },
    { id: 'io-blocking', focus: '/Machine/a/tar[7]', spans: [{ fromSeconds: 0, toSeconds: 11 }] },
  ]);
});

describe("a finding's figures", () => {
  const evidenceOf = ({ evidence }, name) => evidence.find((one) => one.name === name).value;

  test('are the means of its span, while the headline tells of now', () => {
    const job = Object.assign(new Job(), { hot: null }).run(10, COMPUTING).run(10, { 'cpu.cores': 1.6 });
    expect(job.headline).toContain('computes on 1.6 of 2 cores');
    job.analysis.end(20);
    const finding = job.analysis.findings.find(({ id }) => id === 'cpu-bound');
    expect(finding).toMatchObject({ summary: 'app computes on 1.3 of 2 cores.', spans: [{ toSeconds: 20 }] });
    expect(evidenceOf(finding, 'cpu.cores')).toBeCloseTo(1.3);
  });

  test('name the function that took most of the span, and not the last', () => {
    const job = new Job().run(60, COMPUTING);
    job.hot = [{ name: 'write', place: 'app', share: 0.9 }];
    job.run(30, COMPUTING);
    expect(job.headline).toContain('90% of it in write');
    const summaryOf = (focus) => job.analysis.findings.find((one) => one.focus === focus).summary;
    expect(summaryOf('/Machine/a/app[7]')).toMatch(/[56]\d% of it in solve/);
    expect(summaryOf('/Code/write')).toBe('write takes 90% of the CPU time of app.');
  });

  test("are its span's for a rule too, and so is its cost", () => {
    const job = Object.assign(new Job(), { pattern: { kind: 'pipeline', program: 'a | b', stages: ['a', 'b'] } });
    const stages = (a, b) => ({
      more: {
        '/Pattern/a': { 'farm.workers': 1, 'farm.busyWorkers': a },
        '/Pattern/b': { 'farm.workers': 1, 'farm.busyWorkers': b },
      },
    });
    job.run(100, COMPUTING, stages(0.9, 0.45)).run(100, COMPUTING, stages(1, 0));
    expect(job.headline).toContain('busy 100% of the time');
    const [finding] = job.analysis.findings;
    expect(finding).toMatchObject({ id: 'slow-stage', cost: expect.closeTo(0.75, 1) });
    expect(finding.summary).toContain('busy 95% of the time');
    expect(evidenceOf(finding, 'stage.busyShare')).toBeCloseTo(0.95);
  });

  test('are those of just the samples in each span, however it comes and goes', () => {
    const phase = fc.tuple(fc.integer({ min: 1, max: 6 }), fc.constantFrom(0, 0.3, 0.6, 0.9));
    const holds = (phases) => {
      const job = new Job();
      const waits = phases.flatMap(([seconds, share]) => Array(seconds).fill(share));
      for (const share of waits) job.run(1, { 'cpu.cores': 0, ...(share && { 'wait.io': share }) });
      job.analysis.end(waits.length);
      for (const finding of job.analysis.findings) {
        const longest = Math.max(...finding.spans.map((span) => span.toSeconds - span.fromSeconds));
        for (const { fromSeconds, toSeconds, summary } of finding.spans.filter((span) => span.summary !== '')) {
          const mean = waits.slice(fromSeconds, toSeconds).reduce((a, b) => a + b) / (toSeconds - fromSeconds);
          expect(Math.abs((summary ?? finding.summary).match(/(\d+)%/)[1] - 100 * mean)).toBeLessThan(0.51);
          if (summary !== undefined) continue;
          expect([evidenceOf(finding, 'wait.io'), toSeconds - fromSeconds]).toEqual([expect.closeTo(mean), longest]);
        }
      }
    };
    fc.assert(fc.property(fc.array(phase, { maxLength: 25, size: 'max' }), holds), { seed: 1, numRuns: 40 });
  });
});

describe('two ranks at full CPU', () => {
  const spmd = () => Object.assign(new Job(), { pattern: { kind: 'spmd', program: 'app' } });

  test('one with three times the work is named, above the waiting that it causes', () => {
    const values = { 'cpu.cores': 2, 'wait.sync': 0.67, 'wait.spinningCores': 0.67, 'mpi.callsPerSecond': 100 };
    const more = {
      '/Pattern/rank-0': { 'cpu.cores': 1, 'mpi.usefulShare': 0.33 },
      '/Pattern/rank-1': { 'cpu.cores': 1, 'mpi.usefulShare': 1 },
      '/Sync/MPI_Allreduce': { 'wait.sync': 0.66 },
    };
    expect(faultsOf(spmd().run(5, values, { more }).analysis)).toMatchObject([
      { id: 'load-imbalance', focus: '/Pattern/rank-1' },
      { id: 'sync-waiting', focus: '/Sync/MPI_Allreduce' },
    ]);
  });

  test('are unknown without the probe', () => {
    const more = { '/Pattern/rank-0': COMPUTING, '/Pattern/rank-1': COMPUTING };
    const job = spmd().run(5, { 'cpu.cores': 2 }, { more });
    expect(job.analysis.findings).toEqual([]);
    expect(job.headline).toContain('unknown');
  });
});

test('whatever is measured, the graph is a small tree and every figure is a share', () => {
  const metrics = ['cpu.cores', 'cpu.waitingThreads', 'wait.sync', 'wait.io', 'memory.bytes', 'io.callsPerSecond'];
  const amount = fc.constantFrom(0, 0.1, 1, 3, 1e5);
  const phase = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.tuple(...metrics.map(() => amount)), fc.nat(30));
  fc.assert(
    fc.property(fc.array(phase, { maxLength: 40 }), (phases) => {
      const job = new Job();
      for (const [seconds, amounts, program] of phases) {
        job.run(seconds, Object.fromEntries(metrics.map((name, at) => [name, amounts[at]])), {
          program: `p${program}`,
        });
        const { views, findings } = job.analysis;
        const search = views.search();
        const keys = search.nodes.map(({ key }) => key);
        expect(new Set(keys).size).toBe(keys.length);
        expect(keys.length).toBeLessThanOrEqual(90);
        expect(search.nodes.every(({ parent }, at) => !parent || keys.slice(0, at).includes(parent))).toBe(true);
        const shares = [...search.nodes.map(({ share }) => share ?? 0), ...findings.map(({ cost }) => cost)];
        expect(shares.every((share) => share >= 0 && share <= 1.0001)).toBe(true);
        expect(
          findings
            .filter(stillHolds)
            .map(({ summary }) => summary)
            .join(),
        ).not.toMatch(/NaN|Infinity|undefined/);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});
