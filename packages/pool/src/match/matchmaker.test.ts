import { machine } from 'node:os';
import type { Host } from '@scansion/protocol';
import { describe, expect, test } from 'vitest';
import { aHost, aJob, GiB, withJob } from './fixtures.ts';
import { Matchmaker, type Waiting } from './index.ts';

function poolOf(hosts: Host[], queue: Waiting[] = []): Matchmaker {
  const matchmaker = new Matchmaker();
  for (const host of hosts) matchmaker.setHost(host);
  for (const [position, job] of queue.entries()) matchmaker.enqueue(job, position);
  return matchmaker;
}

const matchOf = (hosts: Host[], sketch: Parameters<typeof aJob>[1] = {}) =>
  poolOf(hosts).explain(aJob('j', sketch), 90_000);
const running = (host: Host, cores: number, memoryBytes = GiB) => withJob(host, aJob('r', { cores, memoryBytes }));

describe('filters', () => {
  test.each<[Parameters<typeof aHost>[1], Parameters<typeof aJob>[1], string, string]>([
    [{ state: 'contact-lost' }, {}, 'waiting', 'It is out of contact, and was last heard 1 min 30 s ago.'],
    [{ state: 'offline' }, {}, 'waiting', 'It is offline: its agent stopped 1 min 30 s ago.'],
    [{ draining: true }, {}, 'waiting', 'It is draining, and takes no new jobs.'],
    [{ labels: { reserved: 'x' } }, {}, 'never', 'It is reserved for jobs that require labels.reserved == "x".'],
    [{ labels: { reserved: 'x' } }, { require: ['host.name != "reserved"'] }, 'never', 'It is reserved for'],
    [{}, { require: ['labels["reserved"] == "x"'] }, 'never', 'it has no label reserved.'],
    [{}, { cores: 8 }, 'never', 'It offers 4 cores, and the job needs 8.'],
    [{}, { memoryBytes: 32 * GiB }, 'never', 'It offers 16 GiB, and the job needs 32 GiB.'],
    [{}, { memoryBytes: 16 * GiB + 1024 }, 'never', 'It offers 16 GiB, and the job needs 1 KiB more.'],
    [{}, { memoryBytes: 32 * GiB, memoryFrom: 'retry' }, 'never', 'It offers 16 GiB, and the job needs 32 GiB.'],
    [{}, { require: ['labels.gpu == "yes"'] }, 'never', 'It does not meet labels.gpu == "yes": it has no label gpu.'],
    [{}, { require: ['labels.gpu != "no"'] }, 'never', 'It does not meet labels.gpu != "no": it has no label gpu.'],
    [{}, { require: ['has(labels.constructor)'] }, 'never', 'it has no label constructor.'],
    [{ labels: { 'a-b': 'x' } }, { require: ['labels["a-b"] == "y"'] }, 'never', 'labels.a-b is "x".'],
    [
      {},
      { require: ['host.cores > 1 && ((host.memoryBytes / host.cores) >= (8 * GiB) && true)'] },
      'never',
      'It does not meet (host.memoryBytes / host.cores) >= (8 * GiB): host.memoryBytes is 16 GiB, and host.cores is 4.',
    ],
    [{ load: { cpu: 0.2 } }, { require: ['host.load < 0.1'] }, 'waiting', 'host.load is 0.2.'],
    [{}, { require: ['bench.float > 1e9'] }, 'waiting', 'it has not run the benchmark float yet.'],
    [{ micro: { float: 5e8 } }, { require: ['bench.float > 1e9'] }, 'never', 'bench.float is 500M.'],
    [{ app: { solve: null } }, { require: ['app.solve > 9'] }, 'never', 'its solve benchmark failed.'],
    [{ state: 'busy', load: { cpu: 0.6 } }, {}, 'waiting', "its owner's work, which takes 60% of its CPUs."],
    [{ load: { cpu: 0.245 } }, { cores: 4 }, 'waiting', '3 of 4 cores free (its owner uses 1), and the job needs 4.'],
    [{ load: { memoryAvailableBytes: GiB / 2 } }, {}, 'waiting', '512 MiB of 16 GiB free (the machine has no more'],
  ])('%j is out for %j', (host, job, outcome, reason) => {
    const match = matchOf([aHost('a', host)], job);
    expect(match).toMatchObject({ chosen: null, outcome, hosts: [{ eligible: false, score: null }] });
    expect(match.hosts[0]?.reasons).toEqual([expect.stringContaining(reason)]);
    expect(match.summary).toContain(match.hosts[0]?.reasons[0]?.replace('It', 'a'));
  });

  test.each([
    '!has(labels.gpu) && has(labels["a-b"]) && "a-b" in labels',
    'labels.gpu == "yes" || host.arch in ["x64", "arm64"]',
    'host.name != "(" && host.memoryBytes == 16 * GiB // a comment (',
    'host.cores / 8 == 0.5 && host.idleSeconds == 90 && host.jobs == 0',
  ])('a host meets %s', (source) => {
    expect(matchOf([aHost('a', { labels: { 'a-b': '' } })], { require: [source] }).chosen).toBe('a');
  });

  test.each([
    ['x86_64', 'host.arch == "x86_64"', 'a'],
    ['x86_64', 'host.arch == "x64"', 'a'],
    ['x86_64', "host.arch != 'amd64'", null],
    ['x86_64', 'host.arch == "arm64"', null],
    ['aarch64', 'host.arch in ["x64", "arm64"]', 'a'],
    [machine(), `host.arch == "${process.arch}"`, 'a'],
  ])('on %s, %s', (arch, source, chosen) => {
    expect(matchOf([aHost('a', { arch })], { require: [source] }).chosen).toBe(chosen);
  });

  test('an estimate gives up its margin, and never what earlier runs used', () => {
    const MiB = 2 ** 20;
    const known = { memoryBytes: 933 * MiB, memoryFrom: 'model', peakBytes: 707 * MiB } as const;
    expect(matchOf([aHost('a', { memoryBytes: 512 * MiB })], known)).toMatchObject({
      outcome: 'never',
      hosts: [{ reasons: ['It offers 512 MiB, and the job needs 707 MiB, going by its earlier runs.'] }],
    });
    const tight = aHost('a', { memoryBytes: 800 * MiB });
    expect(matchOf([tight], known)).toMatchObject({
      reserved: { memoryBytes: 800 * MiB },
      summary: expect.stringContaining('only 800 MiB of the 933 MiB'),
    });
    const taken = { ...tight, load: { ...tight.load, memoryAvailableBytes: 600 * MiB } };
    expect(matchOf([taken], known)).toMatchObject({ outcome: 'waiting', hosts: [{ failures: [{ filter: 'room' }] }] });
    const queue = [aJob('large', known), aJob('small', { ...known, peakBytes: 400 * MiB })];
    expect(poolOf([aHost('a', { memoryBytes: 512 * MiB })], queue).next(0)?.job.id).toBe('small');
  });

  test('a job neither takes nor holds a host that lacks its directory', () => {
    const queue = [aJob('first', { cores: 4, directory: '/data' }), aJob('second')];
    const pool = poolOf([running(aHost('a'), 1)], queue);
    expect(pool.next(0)).toBeUndefined();
    pool.setDirectory('/data', 'a', 'permission denied');
    expect(pool.next(0)?.job.id).toBe('second');
    pool.removeHost('a');
    pool.setHost(aHost('b'));
    expect(pool.next(0)?.job.id).toBe('first');
  });

  test('a host gets all its reasons, and the funnel counts it at the first', () => {
    const hosts = [running(aHost('a', { state: 'busy', draining: true }), 3), aHost('b', { cores: 1 }), aHost('c')];
    const match = matchOf(hosts, { cores: 2, require: ['host.name == "c"'] });
    expect(match.hosts.map(({ failures }) => failures.map(({ filter }) => filter))).toEqual([
      [],
      ['draining', 'requirement', 'idleness', 'room'],
      ['size', 'requirement'],
    ]);
    expect(match.funnel.map(({ left }) => left)).toEqual([3, 2, 1, 1, 1, 1, 1, 1]);
    expect(match.summary).toMatch(/^c is the only host that can take the job now: a does not meet .*; b offers 1 core/);
  });

  test('a job waits while one host may yet take it, and an empty pool says how to add one', () => {
    expect(matchOf([aHost('a', { cores: 1 }), aHost('b', { draining: true })], { cores: 2 })).toMatchObject({
      outcome: 'waiting',
      summary: 'The job waits: b is draining, and takes no new jobs; 1 other host can never run it.',
    });
    expect(matchOf([])).toMatchObject({ outcome: 'waiting', summary: expect.stringContaining('scansion agent') });
  });

  test('time alone can meet a requirement', () => {
    const pool = poolOf([aHost('a')], [aJob('j', { require: ['host.idleSeconds >= 60'] })]);
    expect(pool.next(59_000)).toBeUndefined();
    expect(pool.next(60_000)?.match.chosen).toBe('a');
  });
});

describe('memory', () => {
  const withAvailable = (gibibytes: number, lastHeardAt = 0) =>
    aHost('a', { lastHeardAt, load: { memoryAvailableBytes: gibibytes * GiB } });
  const freeAfter = (...reports: Host[]) =>
    (poolOf(reports).explain(aJob('j', { memoryBytes: 1, rank: 'host.freeMemoryBytes' }), 0).hosts[0]?.score ?? 0) /
    GiB;

  test("a job's memory counts once, whether or not it has touched it yet", () => {
    expect(freeAfter(running(withAvailable(7), 1, 8 * GiB))).toBe(7);
    expect(freeAfter(withAvailable(10), running(withAvailable(10), 1, 6 * GiB))).toBe(4);
    expect(freeAfter(withAvailable(10), running(withAvailable(4), 1, 6 * GiB))).toBe(4);
  });

  test("the owner's memory is followed up and down", () => {
    const start = [withAvailable(6), running(withAvailable(2), 1, 4 * GiB)];
    expect(freeAfter(...start, running(withAvailable(1), 1, 4 * GiB))).toBe(1);
    expect(freeAfter(...start, running(withAvailable(10), 1, 4 * GiB))).toBe(10);
  });

  test("a hold outlasts the stale report after a job's end, but not the owner's memory", () => {
    const queue = [aJob('large', { memoryBytes: 14 * GiB }), aJob('small')];
    const pool = poolOf([withAvailable(15), running(withAvailable(7), 1, 8 * GiB), withAvailable(7)], queue);
    expect(pool.next(0)).toBeUndefined();
    pool.setHost(withAvailable(7, 61_000));
    expect(pool.next(61_000)?.job.id).toBe('small');
  });

  test('an estimate takes all of a smaller host, though one that truly fits is preferred', () => {
    const estimate = { cores: 64, memoryBytes: 64 * GiB, coresFrom: 'model', memoryFrom: 'model' } as const;
    const small = aHost('a', { cores: 16, load: { cpu: 0.1, memoryAvailableBytes: 13 * GiB }, micro: { float: 9 } });
    const large = aHost('b', { cores: 64, memoryBytes: 64 * GiB, micro: { float: 1 } });
    expect(matchOf([small], estimate).chosen).toBe('a');
    expect(matchOf([running(small, 1)], estimate).outcome).toBe('waiting');
    expect(matchOf([small, large], estimate).summary).toMatch(/^b beat a: it has room for more .*100% against 20%/);
  });
});

describe('rank', () => {
  const hosts = [
    aHost('a', { micro: { float: 1e9 }, app: { solve: 400 } }),
    aHost('b', { micro: { float: 4e9 }, app: { solve: 100 }, cores: 8 }),
    aHost('c'),
  ];
  const table = (sketch: Parameters<typeof aJob>[1], pool = hosts) =>
    matchOf(pool, sketch).hosts.map(({ name, basis, score }) => `${name} ${basis} ${score}`);

  test('each level wins over the one below', () => {
    expect(table({})).toEqual(['b micro 2', 'c none 1', 'a micro 0.5']);
    for (const sketch of [{ benchmark: 'solve' }, { name: 'solve' }, { command: ['/bin/solve'] }]) {
      expect(table(sketch)).toEqual(['a application 2', 'c none 1', 'b application 0.5']);
    }
    const secondsByHost = [
      { host: 'a', seconds: 160 },
      { host: 'b', seconds: 10 },
      { host: 'gone', seconds: 1 },
    ];
    expect(table({ name: 'solve', secondsByHost })).toEqual(['b past-runs 4', 'c none 1', 'a past-runs 0.25']);
  });

  test('a run on one host foretells the time on the others', () => {
    const match = matchOf(hosts, { secondsByHost: [{ host: 'a', seconds: 40 }] });
    expect(match.hosts.map(({ expectedSeconds }) => Math.round(expectedSeconds ?? 0))).toEqual([10, 20, 40]);
    expect(match.summary).toMatch(
      /^b beat c: the job should finish sooner there \(10 s against 20 s\), as it is faster/,
    );
  });

  test.each<[Host[], string | null, string]>([
    [[aHost('a', { load: { cpu: 0.2 } }), aHost('b')], null, 'it is more idle (100% against 80%).'],
    [[running(aHost('a'), 1), aHost('b')], null, 'it has more free cores (4 against 3).'],
    [[aHost('c'), aHost('b')], null, 'its name comes first.'],
    [hosts, 'host.cores', 'it ranks higher by host.cores (8 cores against 4 cores).'],
    [hosts.slice(1), 'app.solve', 'c has no value for the rank app.solve (it has not run the benchmark solve yet).'],
    [hosts, '1', 'the rank 1 does not tell them apart, and the job should finish sooner'],
  ])('the summary gives what decided, %#', (pool, rank, cause) => {
    expect(matchOf(pool, { rank })).toMatchObject({ chosen: 'b', summary: expect.stringContaining(cause) });
  });

  test("a custom rank's parts are what it reads", () => {
    expect(matchOf(hosts, { rank: 'host.freeCores * host.memoryBytes / GiB' }).hosts[0]).toMatchObject({
      score: 128,
      parts: [
        { name: 'host.freeCores', value: 8, unit: 'cores' },
        { name: 'host.memoryBytes', value: 16 * GiB, unit: 'bytes' },
      ],
    });
  });
});

describe('the queue', () => {
  const small = aJob('small');

  test('is in the order of position', () => {
    const pool = poolOf([aHost('a')], [aJob('first'), aJob('second')]);
    pool.enqueue(aJob('second'), -1);
    expect(pool.head(9).map(({ id }) => id)).toEqual(['second', 'first']);
    pool.remove('second');
    expect([pool.queueLength, pool.next(0)?.job.id]).toEqual([1, 'first']);
  });

  test.each([{ cores: 4 }, { require: ['host.jobs == 0'] }])('a job with %j holds one host', (sketch) => {
    const large = aJob('large', sketch);
    const pool = poolOf([running(aHost('a'), 1), running(aHost('b'), 2)], [large, small]);
    expect(pool.explain(large, 0).summary).toMatch(/^The job waits first in line for a, which /);
    const { chosen, hosts } = pool.next(0)?.match ?? {};
    expect(chosen).toBe('b');
    expect(hosts?.[1]?.reasons[0]).toMatch(/^It is held for the earlier job large/);
    pool.removeHost('b');
    expect(pool.next(0)).toBeUndefined();
    pool.remove('large');
    expect(pool.next(0)?.match.chosen).toBe('a');
  });

  test.each([{ cores: 5 }, { cores: 4 }, { require: ['has(labels.gpu)'] }, { require: ['host.load < 0.1'] }])(
    'a job with %j, which no end of ours would help, blocks nothing',
    (sketch) => {
      const host = running(aHost('a', { load: { cpu: 0.25 } }), 1);
      expect(poolOf([host], [aJob('stuck', sketch), small]).next(0)?.job).toBe(small);
    },
  );
});
