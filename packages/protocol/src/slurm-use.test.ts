import fc from 'fast-check';
import { expect, test } from 'vitest';
import { slurmUseOf } from './slurm-use.ts';

const [MiB, GiB] = [2 ** 20, 2 ** 30];
const NODE = { cpus: 8, ownCpus: 4, ownTasks: 1 };
const SHARE = { cluster: 'big iron', job: '812', step: '0', array: null, restarts: 0, partition: 'main', node: NODE };

function part({ host = 'n1', cores = 1, peak = GiB, share = {}, ...rest } = {}) {
  return {
    host,
    share: { ...SHARE, memory: { bytes: 2 * GiB, isPerCpu: true }, limitSeconds: 3600, earlierSeconds: 0, ...share },
    demand: { cores, starterBytes: 64 * MiB },
    ...{ joinedStep: null, ranks: 0, programs: [], cpuSeconds: 600, peakMemoryBytes: peak },
    ...rest,
  };
}
const use = (parts, run = {}) => slurmUseOf(parts, { wallSeconds: 600, exitCode: 0, outOfMemory: false, ...run });

test('memory is for the fullest node, and CPUs are for the busiest task', () => {
  const { id, nodes, next } = use([part({ host: 'n10' }), part({ host: 'n2' }), part({ host: 'n2', cores: 3 })]);
  expect(id).toBe('812.0');
  expect(nodes).toEqual([
    { name: 'n2', cpus: 8, memoryBytes: 16 * GiB, usedCores: 2, peakMemoryBytes: 2 * GiB },
    { name: 'n10', cpus: 8, memoryBytes: 16 * GiB, usedCores: 1, peakMemoryBytes: GiB },
  ]);
  expect(next).toMatchObject({ flags: '--mem=2816M --cpus-per-task=3 --time=00:13:00', note: null });
});

test("one starter's cores are shared out among its ranks, or the tasks that they were meant for", () => {
  expect(use([part({ cores: 8, ranks: 4 })]).next.cpusPerTask).toBe(2);
  expect(use([part({ cores: 8, share: { node: { ...NODE, ownTasks: 8 } } })]).next.cpusPerTask).toBe(1);
});

test('steps that a job launches count one at a time, on top of the job itself', () => {
  const steps = ['0', '0', '1'].map((joinedStep) => part({ joinedStep }));
  expect(use([part({ peak: 10 * MiB }), ...steps]).nodes[0].peakMemoryBytes).toBe(2 * GiB + 10 * MiB);
});

test('a limit that was hit is doubled', () => {
  expect(use([part()], { wallSeconds: 3610, exitCode: 143 }).next).toMatchObject({
    seconds: 7200,
    note: 'It ran out of time, so --time is doubled.',
  });
  expect(use([part()], { exitCode: 137, outOfMemory: true }).next.flags).toBe(
    '--mem=32G --cpus-per-task=1 --time=01:00:00',
  );
});

test('the time includes what the script ran before', () => {
  const { next } = use([part({ share: { earlierSeconds: 86_400, limitSeconds: null } })]);
  expect(next.flags).toContain('--time=1-06:13:00');
  expect(next.note).toContain('24 h');
});

test.each([
  ['still runs', [part()], { exitCode: null }],
  ['failed early', [part()], { exitCode: 1 }],
  ['lost a starter', [part(), part({ demand: undefined })], {}],
  ['launched a step that was not measured', [part({ programs: [{ program: 'srun' }] })], {}],
  ['ran on a login node', [part({ share: { node: null } })], {}],
])('there is no advice for a job that %s', (_, parts, run) => {
  expect(use(parts, run).next).toBeNull();
});

test("an array's tasks have one family", () => {
  const task = use([part({ share: { array: { job: '800', task: '7' }, step: null } })]);
  expect(task).toMatchObject({ id: '800_7', family: 'big_iron-800_' });
});

test('the advice always fits the run, wastes little, and is in whole numbers', () => {
  const runs = fc.record({ peak: fc.integer({ min: 1, max: 2 ** 41 }), wallSeconds: fc.integer({ min: 0, max: 3e6 }) });
  const holds = ({ peak, wallSeconds }) => {
    const { flags } = use([part({ peak })], { wallSeconds }).next;
    const [, size, unit, days = 0, hours, minutes] = flags.match(
      /^--mem=(\d+)([MG]) \S+ --time=(?:(\d+)-)?(\d\d):(\d\d):00$/,
    );
    const [bytes, seconds] = [
      size * (unit === 'G' ? GiB : MiB),
      ((days * 24 + Number(hours)) * 60 + Number(minutes)) * 60,
    ];
    expect(bytes / (peak + 64 * MiB)).toSatisfy((ratio) => ratio >= 1.2 && ratio < 1.5);
    expect(seconds - 1.25 * wallSeconds).toSatisfy((spare) => spare > 0 && spare <= 65);
  };
  fc.assert(fc.property(runs, holds), { seed: 8 });
});
