// What is said of a job's GPUs. The cards are stand-ins, and the processes that feed them are real.
import { expect, test } from 'vitest';
import { standInGpus } from '../support/gpus.ts';
import { need } from '../support/programs.ts';
import { field, servedPlace } from '../support/vitest.ts';

const place = servedPlace();

function train(context, options, { env = {}, faults = [] } = {}) {
  const gpus = standInGpus(context, place, ...faults);
  const job = place.job(gpus.train(options), { env: { ...gpus.env, ...env } });
  const end = async () => {
    gpus.set('end');
    expect((await job.done).code).toBe(0);
    return job.show();
  };
  context.onTestFinished(() => gpus.set('end'));
  return { gpus, job, end, top: () => field(job, ({ findings }) => findings[0]) };
}
const faultsOf = ({ findings }) => findings.filter(({ severity }) => severity !== 'info').map(({ id }) => id);

test('a full card is information and no praise, its spinning thread is no fault, and its start is not "unused"', async (context) => {
  const { job, end, top } = train(context, '--kernels 50 --load 1500', {
    env: { CUDA_VISIBLE_DEVICES: '1' },
    faults: ['hot'],
  });
  await top().toMatchObject({ id: 'gpu-bound', severity: 'info', kind: 'throttled' });
  expect((await job.show()).headline).toMatchObject({
    tone: 'info',
    text: expect.stringContaining('keeps its GPU busy'),
  });
  await field(job, ({ gpu }) => gpu.shares.busy).toBeGreaterThan(0.8);
  const metrics = await (
    await fetch(`${place.url}/metrics`, { headers: { Authorization: `Bearer ${place.token}` } })
  ).text();
  expect(metrics).toMatch(/^scansion_job_gpu_wasted_seconds\{.*\} \d/m);
  const ended = await end();
  expect([faultsOf(ended), ended.findings[0].id, ended.headline.tone]).toEqual([[], 'gpu-bound', 'info']);
  expect(ended.findings.map(({ id }) => id)).not.toContain('gpu-unused');
  expect(ended.headline.text).not.toContain('sooner');
  expect(ended.account.shares.blocked).toBeGreaterThan(3 * (ended.account.shares.spinning + 0.05));
  expect(ended.gpu).toMatchObject({
    peakMemoryBytes: 2 ** 31,
    cards: [{ index: 1, limitWatts: 300, throttle: 'heat' }],
  });
  // The stand-in draws 50 W, and 250 W more while it is busy.
  const { energyJoules, gpuSeconds, shares } = ended.gpu;
  expect(energyJoules / (gpuSeconds * (50 + 250 * shares.busy))).toBeCloseTo(1, 0.5);
  expect((await place.get(`/jobs/${ended.id}/needs`)).next.gpuMemoryBytes.expected).toBe(2 ** 31);
});

test.for([
  [
    '--prepare 60',
    'one-thread',
    /idle [678]\d% of the time, waiting for one busy Python thread, most of all in prepare \(train\.py:\d+\)/,
  ],
  ['--prepare 60 --kernels 10 --num-workers 1', 'loaders', /waiting for its one loader process to prepare data/],
  ['--copy 60', 'copies', /inside the CUDA driver/],
  ['--wait 60', 'asleep', /sleeps/],
])('a card that waits, with %s, is said to wait for %s', async ([options, kind, sentence], context) => {
  need(context, 'py-spy', 'py-spy from conda-forge');
  const { end, top } = train(context, options);
  await top().toMatchObject({ id: 'gpu-starved', severity: 'warning', kind, summary: expect.stringMatching(sentence) });
  const { findings, gpu } = await end();
  expect(findings[0]).toMatchObject({ id: 'gpu-starved', fix: { summary: expect.any(String) } });
  expect(gpu.wastedSeconds).toBeGreaterThan(gpu.gpuSeconds / 2);
});

test("the fix raises the loader's workers, and a rerun measures the gain", async (context) => {
  const gpus = standInGpus(context, place);
  const job = place.job(gpus.train('--wait 80 --num-workers 1 --steps 90'), { env: gpus.env });
  await job.done;
  const [{ id, kind, fix }] = (await job.show()).findings;
  expect([id, kind, fix.kind, ...fix.command.slice(-4, -2)]).toEqual([
    'gpu-starved',
    'slow-loaders',
    'rerun',
    '--num-workers',
    '4',
  ]);
  expect(fix.summary).toContain('num_workers');
  const rerun = await place.scansion(['rerun', job.name, '--fix', '--json'], { env: gpus.env }).output();
  expect(JSON.parse(rerun)).toMatchObject({ verdict: 'helped' });
});

test('uneven cards are load-imbalance', async (context) => {
  const { end, top } = train(context, '--kernels 10,50');
  await top().toMatchObject({
    id: 'load-imbalance',
    kind: 'gpus',
    summary: expect.stringMatching(/GPU 1 has 8\d% of the work/),
  });
  expect(faultsOf(await end())).toEqual(['load-imbalance']);
});

test.for([
  ['opened', '--kernels 0 --wait 20', {}],
  ['some', '--kernels 50', { CUDA_VISIBLE_DEVICES: 'GPU-1000,0' }],
  ['given', '--load 5000 --steps 0', { CUDA_VISIBLE_DEVICES: '0', SLURM_STEP_GPUS: '3' }],
])('a card that is never used is the top fault of the run: %s', async ([kind, options, env], context) => {
  const { end, job } = train(context, options, { env });
  await field(job, ({ findings }) => findings.find(({ id }) => id === 'gpu-unused')?.kind).toBe(kind);
  const { findings, headline } = await end();
  expect(findings[0]).toMatchObject({
    id: 'gpu-unused',
    kind,
    severity: 'warning',
    fix: { kind: 'code', predictedGain: null },
  });
  expect(headline).toMatchObject({ tone: 'warning', finding: { id: 'gpu-unused' } });
});

test.for([
  [[], { busy: 0.25, shared: 0.5, unknown: 0 }],
  [['no-samples'], { busy: 0, shared: 0, unknown: 0.75 }],
])(
  "on a shared card with the faults %j, only what the driver attributes is the job's",
  async ([faults, expected], context) => {
    const { gpus, job, end } = train(context, '--kernels 5 --wait 15', { faults });
    place.start('python3', gpus.train('--kernels 10 --wait 10').slice(1), { env: gpus.env });
    await field(job, ({ gpu }) => gpu?.gpuSeconds).toBeGreaterThan(6);
    const ended = await end();
    for (const [name, share] of Object.entries(expected))
      expect(Math.abs(ended.gpu.shares[name] - share), name).toBeLessThan(0.2);
    expect(ended.findings.map(({ id }) => id)).not.toContain('gpu-unused');
    expect(ended.gpu.energyJoules === null || ended.gpu.isEnergyLowerBound).toBe(true);
  },
);
