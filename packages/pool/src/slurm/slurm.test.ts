import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { aJob, GiB } from '../match/fixtures.ts';
import { readJobSpec } from '../match/job-spec.ts';
import { endingIn, planForSlurm, readNodes, readPartitions, readSightings } from './index.ts';
import { compressNodeNames } from './notation.ts';

const line = (name, more = '') =>
  `NodeName=${name} ${more} Arch=x86_64 CPUAlloc=0 CPUTot=8 CPULoad=0.00 AvailableFeatures=(null) Gres=(null) OS=Linux 6.1 #1 SMP RealMemory=16384 AllocMem=0 State=IDLE Partitions=main`;
const partitions = readPartitions(`PartitionName=main Default=YES DefaultTime=NONE MaxTime=1-00:00:00 State=UP
PartitionName=big Default=NO MaxTime=UNLIMITED State=UP`);
const [A, B] = [line('a1'), line('a2')];
const BIG = line('fat', 'CPUTot=64 RealMemory=524288 Gres=gpu:a100:2(S:0,1),scratch:4 Partitions=big');

function plan(lines, sketch = {}, changes = {}) {
  return planForSlurm({ ...aJob('job', sketch), ...changes }, { nodes: readNodes(lines.join('\n')), partitions }, 0);
}
const flags = (...args) => plan(...args).match.slurm.flags.join(' ');

test('a node is read with its state, load, labels and reason', () => {
  const drained = `${line('a1', 'State=MIXED+DRAIN CPUAlloc=2 CPULoad=2.00')} Reason=State=odd fan [root@2026-01-01T10:00:00]`;
  expect(readNodes([drained, line('a2', 'State=IDLE+NOT_RESPONDING CPULoad=N/A'), BIG].join('\n'))).toMatchObject([
    {
      state: 'mixed',
      draining: true,
      reason: 'State=odd fan',
      load: { cpu: 0.25 },
      allocated: { cores: 2 },
      arch: 'x86_64',
    },
    { state: 'down', load: { cpu: null }, reason: null },
    { cores: 64, memoryBytes: 512 * GiB, labels: { gpu: 'yes', scratch: 'yes' } },
  ]);
});

test('a node with less memory than earlier runs used is out', () => {
  const learned = { memoryBytes: 22 * GiB, memoryFrom: 'model', peakBytes: 17 * GiB };
  const reasons = ['It has 16 GiB, and the job needs 17 GiB.'];
  expect(plan([A], learned).match).toMatchObject({ outcome: 'never', hosts: [{ reasons }] });
});

test.for([
  ['stays in the default partition', {}, '--partition=main --cpus-per-task=1 --mem=1024M'],
  ['leaves it for its size', { cores: 32 }, '--partition=big --cpus-per-task=32 --mem=1024M'],
  ['leaves it for a requirement', { require: ['labels.gpu == "yes"'] }, /^--partition=big /],
  ['leaves it for its rank', { rank: 'host.cores' }, /^--partition=big /],
  ['leaves it for its time', { slurm: { timeSeconds: 2 * 86_400 } }, /^--partition=big .* --time=2880$/],
  ['excludes what fails a requirement', { require: ['host.name != "a1"'] }, /main .* --exclude=a1$/],
  ['leaves unknown memory to Slurm', { memoryFrom: 'default' }, /--cpus-per-task=1$/],
  ['adds the starter to learned memory', { memoryFrom: 'model' }, /--mem=1120M$/],
  [
    'cuts learned figures to a node',
    { cores: 99, coresFrom: 'model', memoryBytes: 99 * GiB, memoryFrom: 'model' },
    /=8 --mem=16384M$/,
  ],
])('a job %s', ([, sketch, expected]) => {
  expect(flags([A, B, BIG], sketch)).toMatch(expected);
});

describe("a job's own options", () => {
  const racks = [line('a1', 'AvailableFeatures=intel,ib'), line('a2', 'AvailableFeatures=amd CPULoad=4'), BIG];
  const eligible = ({ match }) => match.hosts.filter((host) => host.eligible).map(({ name }) => name);

  test.for([
    ['amd', ['a2']],
    ['intel&ib', ['a1']],
    ['[intel|amd]', ['a1', 'a2']],
    ['amd|intel&ib', ['a1']],
    ['amd|(intel&ib)', ['a1', 'a2']],
    ['amd*1', ['a2']],
    ['known-to-the-site', ['a1', 'a2']],
  ])('the constraint %s leaves %j to rank', ([constraint, names]) => {
    expect(eligible(plan(racks, { slurm: { constraint } })).sort()).toEqual(names);
  });

  test('the first offer never shuts out the only nodes that they allow', () => {
    expect(flags(racks, { rank: '-host.load', slurm: { constraint: 'amd' } })).toBe(
      '--cpus-per-task=1 --mem=1024M --constraint=amd',
    );
  });

  test('a device or a reservation chooses the partition', () => {
    expect(flags(racks, { slurm: { gres: 'gpu:a100:1' } })).toMatch(/^--partition=big /);
    const cluster = { nodes: readNodes(racks.join('\n')), partitions };
    const reserved = { nodes: ['fat'], partition: undefined };
    const { match } = planForSlurm(aJob('job', { slurm: { reservation: 'class' } }), cluster, 0, { reserved });
    expect(match).toMatchObject({ chosen: 'fat', slurm: { partition: 'big' } });
  });

  test('a partition of which Slurm shows nothing is left to Slurm, unless the job has requirements', () => {
    const outcome = (require) => plan(racks, { require, slurm: { partition: 'private' } }).match.outcome;
    expect([outcome([]), outcome(['host.cores > 1'])]).toEqual(['waiting', 'never']);
  });
});

test('a hidden partition is used only if it is named or is the default', () => {
  const [main, big] = ['PartitionName=main Default=YES State=UP', 'PartitionName=big Default=NO State=UP'];
  const partitionOf = (listed, sketch) => {
    const cluster = { nodes: readNodes([A, BIG].join('\n')), partitions: readPartitions(`${main}\n${big}`, listed) };
    const { chosen, slurm } = planForSlurm(aJob('job', sketch), cluster, 0).match;
    return [slurm.partition, chosen];
  };
  expect(partitionOf(main, { rank: 'host.cores' })).toEqual(['main', 'a1']);
  expect(partitionOf(main, { slurm: { partition: 'big' } })).toEqual(['big', 'fat']);
  expect(partitionOf(big, {})).toEqual(['main', 'a1']);
});

test('the best node gets the first offer only while it has room', () => {
  const loaded = line('a1', 'CPULoad=4');
  expect(plan([loaded, B], { rank: '-host.load' })).toMatchObject({ unfit: '', match: { slurm: { preferred: 'a2' } } });
  expect(flags([loaded, B], { rank: '-host.load' })).toMatch(/--exclude=a1$/);
  expect(flags([loaded, line('a2', 'CPUAlloc=8')], { rank: '-host.load' })).not.toContain('exclude');
});

test('a job waits for nodes that are full or down, and never fits ones that are too small', () => {
  const outcome = (...args) => plan(...args).match.outcome;
  const away = [line('a1', 'CPUAlloc=8'), line('a2', 'State=DOWN')];
  expect([outcome([A]), outcome(away), outcome([A, B], { cores: 9 })]).toEqual(['placed', 'waiting', 'never']);
  expect(flags(away)).not.toContain('exclude');
});

test('a time limit is learned only from runs like this one, and kept within the partition', () => {
  const timed = (level, high) => flags([A], {}, { predicted: { level, seconds: { high }, secondsByHost: [] } });
  expect(timed('same-command', 600)).toMatch(/--time=25$/);
  expect(timed('same-command', 80_000)).toMatch(/--time=1440$/);
  expect(timed('same-name', 600)).not.toContain('--time');
});

test('a job file gives time as Slurm does, or with a unit', () => {
  const read = (text) => readJobSpec({}, { name: 'job.yaml', text: `command: x\nslurm:\n  ${text}` }).slurm;
  const times = ['90', '90:00', '1:30:00', '0-1:30', '90m', '1.5H'];
  expect(times.map((time) => read(`Time: ${time}`).timeSeconds)).toEqual(times.map(() => 5400));
  expect(() => read('time: 0')).toThrow('not a time limit');
  expect(() => read('nodes: 2')).toThrow(/job.yaml.*3.*no such key/);
});

test('a compressed list of nodes names the same nodes', () => {
  const unfold = (list) =>
    [...list.matchAll(/([^,[]+)(?:\[(.*?)\])?/g)].flatMap(([, prefix, ranges]) =>
      ranges === undefined
        ? prefix
        : ranges.split(',').flatMap((range) => {
            const [first, last = first] = range.split('-');
            return Array.from(
              { length: last - first + 1 },
              (_, at) => prefix + String(+first + at).padStart(first.length, '0'),
            );
          }),
    );
  const names = fc.uniqueArray(fc.stringMatching(/^(n|r1n|gpu)[01]?[0-9]?$/), { maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(names, (all) => void expect(unfold(compressNodeNames(all)).sort()).toEqual(all.toSorted())),
    { seed: 8 },
  );
  expect(compressNodeNames(['n03', 'n01', 'n02', 'n07', 'gpu'])).toBe('n[01-03,07],gpu');
});

test("squeue's lines are read in either form of the exit code, and other jobs are passed over", () => {
  const [a, b, c] = ['a', 'b', 'c'].map((letter) => letter.repeat(16));
  const listing = `7|FAILED|768|main|n[1-3],m|NonZeroExitCode|7|N/A|/h/${a}.stderr|
8|RUNNING|0|main|n1|None|8|N/A|/h/slurm-8.out|
9|FAILED|0:9|main|n1|None|9|N/A|${b}.stderr|
10|PENDING|0|main||ReqNodeNotAvail, UnavailableNodes:n[1-2]|10|N/A|/h|x/${c}.stderr|
11|PENDING|0|main||JobArrayTaskLimit|11|2|/h/${c}-%a.stderr|`;
  expect([...readSightings(listing)]).toMatchObject([
    [a, { jobId: '7', exitCode: 3, node: 'n1' }],
    [b, { exitCode: 137, reason: null }],
    [c, { node: null, reason: 'ReqNodeNotAvail, UnavailableNodes:n[1-2]' }],
    [`${c}-2`, { jobId: '11_2' }],
  ]);
  expect(endingIn('slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01T10:00:00 ***')).toBe('CANCELLED');
});
