// Programs that hide from a plain reading of /proc, and kernels whose /proc tells less.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { stillHolds } from '@scansion/protocol';
import { describe, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { sparseKernel } from '../support/sparse-kernel.ts';
import { endWithTest, MiB, servedPlace } from '../support/vitest.ts';

const place = servedPlace();

const HEADERS = ['pthread', 'signal', 'stdio', 'stdlib', 'string', 'time', 'unistd'];

function compile(context, name, source, ...flags) {
  need(context, 'cc', 'gcc');
  writeFileSync(place.path(`${name}.c`), HEADERS.map((header) => `#include <${header}.h>\n`).join('') + source);
  execFileSync('cc', ['-pthread', ...flags, '-o', place.path(name), place.path(`${name}.c`)]);
  return `./${name}`;
}

function start(context, argv, options = {}) {
  return endWithTest(context, place, place.job(argv, options));
}

const latest = async (job, metric) => (await place.series(job.name, metric)).at(-1);
const holding = async (job) => (await job.show()).findings?.filter(stillHolds).map(({ id }) => id);
const hasSamples = (context, job, count) =>
  context.expect.poll(async () => (await place.series(job.name, 'cpu.cores')).length).toBeGreaterThanOrEqual(count);

test('a process whose first thread has left is measured, paused and named, also by a plain user', async (context) => {
  const program = compile(
    context,
    'leaver',
    `void *hold(void *unused) {
      memset(malloc(100 << 20), 1, 100 << 20);
      for (int step = 0; step < 6000 && access("leave", F_OK); step++) { write(1, "", 0); usleep(10000); }
      return unused;
    }
    int main(void) { pthread_t thread; pthread_create(&thread, 0, hold, 0); pthread_exit(0); }`,
  );
  const run = place.asPlainUser(`$S run --quiet --name leaver -- ${program} an-argument`);
  const job = { name: 'leaver', show: () => place.get('/jobs/leaver') };
  const row = async () => (await job.show()).processes?.[0];
  await expect.poll(row).toMatchObject({ command: './leaver an-argument', threads: 1, doing: 'timer' });
  await expect.poll(async () => Math.round((await latest(job, 'memory.bytes')) / MiB / 10)).toBe(10);
  await expect.poll(() => latest(job, 'io.callsPerSecond')).toBeGreaterThan(0);
  await place.post('/jobs/leaver/pause');
  await expect.poll(row).toMatchObject({ doing: 'stopped' });
  await place.post('/jobs/leaver/continue');
  writeFileSync(place.path('leave'), '');
  expect((await run.done).code).toBe(0);
  expect((await job.show()).unavailable).toEqual([]);
});

describe.concurrent('children of 100 ms each', () => {
  const parentThat = (setUp, afterFork = '') => `int main(void) {
    ${setUp};
    for (int child = 0; child < 20; child++) {
      int ends[2];
      pipe(ends);
      if (fork() == 0) { while (clock() < CLOCKS_PER_SEC / 10); _exit(0); }
      close(ends[1]);
      read(ends[0], ends, 1);
      ${afterFork};
    }
    usleep(200000);
  }`;

  test.for([
    ['ignoring', 'signal(SIGCHLD, SIG_IGN)'],
    ['not-waiting', 'sigaction(SIGCHLD, &(struct sigaction){ .sa_flags = SA_NOCLDWAIT }, 0)'],
  ])(
    'that the kernel discards for a parent that is %s are counted, as a lower bound',
    async ([name, setUp], context) => {
      const job = place.job([compile(context, name, parentThat(setUp))]);
      await job.done;
      const { totals, unavailable } = await job.show();
      expect(totals.isCpuLowerBound).toBe(true);
      expect(totals.cpuSeconds).toBeGreaterThan(1);
      expect(totals.cpuSeconds).toBeLessThan(2.1);
      expect(unavailable).toEqual([expect.stringContaining('SIGCHLD')]);
      expect((await place.scansion(['show', job.name]).done).stdout).toMatch(/with at least [\d.]+ s of CPU/);
    },
  );

  test('count once if their parent stops ignoring them', async (context) => {
    const setUp = 'signal(SIGCHLD, SIG_IGN); usleep(800000); signal(SIGCHLD, SIG_DFL)';
    const job = place.job([compile(context, 'waiting', `#include <sys/wait.h>\n${parentThat(setUp, 'wait(0)')}`)]);
    await job.done;
    const { totals } = await job.show();
    expect(totals).not.toHaveProperty('isCpuLowerBound');
    expect(totals.cpuSeconds).toBeCloseTo(2, 0);
  });
});

describe.concurrent('200 MiB in a memory file', () => {
  const MEMFD = 'fd = os.memfd_create("table")';
  const MAP = 'def touch(size):\n  pages = mmap.mmap(fd, size << 20)\n  pages[::4096]\n  return pages';

  test.for([
    ['never mapped', MEMFD, ''],
    ['half mapped by each of three processes', MEMFD, 'os.fork() and os.fork()\nheld = touch(100)'],
    ['mapped for a moment', MEMFD, 'time.sleep(1)\ntouch(200).close()'],
    ['deleted from /dev/shm', 'file = tempfile.TemporaryFile(dir="/dev/shm")\nfd = file.fileno()', ''],
  ])('count once when it is %s', async ([, open, use], context) => {
    need(context, 'python3');
    const fill = 'for _ in range(200): os.write(fd, bytes(1 << 20))';
    const script = [
      'import mmap, os, tempfile, time',
      open,
      MAP,
      fill,
      use,
      'print("full", flush=True)',
      'time.sleep(60)',
    ];
    const job = start(context, ['python3', '-c', script.join('\n')]);
    await job.says('full');
    await hasSamples(context, job, (await place.series(job.name, 'cpu.cores')).length + 2);
    await context.expect.poll(() => latest(job, 'memory.bytes')).toBeGreaterThan(195 * MiB);
    expect((await job.show()).totals.peakMemoryBytes).toBeLessThan(240 * MiB);
  });
});

describe.concurrent('four threads', () => {
  const threadsThat = (work, main = '') => `
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t task = PTHREAD_COND_INITIALIZER;
    void compute(int seconds) { for (time_t end = time(0) + seconds; time(0) < end;); }
    void *work(void *unused) { for (;;) { ${work}; } }
    int main(void) {
      pthread_t thread;
      alarm(60);
      ${main};
      for (int count = 0; count < 4; count++) pthread_create(&thread, 0, work, 0);
      for (;;) usleep(100000);
    }`;
  const locked = (work) => `pthread_mutex_lock(&mutex); ${work}; pthread_mutex_unlock(&mutex)`;

  test.for([
    ['computing', locked('compute(20)')],
    ['sleeping', locked('sleep(20)')],
    ['critical', '_Pragma("omp critical") { sleep(4); } usleep(1000)', '-fopenmp'],
  ])('that take long turns at a mutex are sync-waiting: %s', async ([name, work, ...flags], context) => {
    const job = start(context, [compile(context, name, threadsThat(work), ...flags)]);
    await context.expect.poll(() => holding(job)).toContain('sync-waiting');
    expect(await latest(job, 'wait.sync')).toBeCloseTo(3, 0);
  });

  test.for([
    ['condition', locked('pthread_cond_wait(&task, &mutex)'), ''],
    ['queue', locked('pthread_mutex_lock(&inner); pthread_cond_wait(&task, &inner)'), ''],
    ['gate', locked(''), 'pthread_mutex_lock(&mutex)'],
  ])('that wait for work at a %s are not held up', async ([name, work, main], context) => {
    const job = start(context, [compile(context, name, threadsThat(work, main))]);
    await hasSamples(context, job, 5);
    expect(await latest(job, 'blocked.lock')).toBe(4);
    expect(await latest(job, 'wait.sync')).toBeFalsy();
    expect(await holding(job)).not.toContain('sync-waiting');
  });
});

describe.concurrent('a kernel', () => {
  const stateOf = async (job, hypothesis) =>
    (await job.show()).search?.nodes.find((node) => node.hypothesis === hypothesis && !node.parent)?.state;

  test('with no schedstat or wchan leaves the waits unknown, and still shows who computes', async (context) => {
    const kernel = { env: sparseKernel(place.directory, { hidden: ['schedstat', 'wchan', 'syscall'] }) };
    const job = start(context, ['sh', '-c', 'sleep 60 & timeout 60 sha1sum /dev/zero'], kernel);
    await hasSamples(context, job, 4);
    const { timeSpent, unavailable, headline, processes } = await job.show();
    for (const fault of ['cpu-starved', 'sync-waiting', 'io-blocking'])
      expect(await stateOf(job, fault)).toBe('unknown');
    expect(timeSpent.unmeasured).toEqual(['waiting', 'io', 'sync']);
    expect(unavailable).toEqual([expect.stringContaining('schedstat'), expect.stringContaining('wchan')]);
    expect(headline.text).not.toMatch(/Nothing holds|MPI/);
    expect(await place.series(job.name, 'cpu.waitingThreads')).toEqual([]);
    expect(processes.find(({ program }) => program === 'sha1sum').cpuCores).toBeGreaterThan(0);
  });

  const PIPELINE = ['sh', '-c', 'yes | sleep 60 | cat'];
  const ofYes = async (job, metric) => (await place.series(job.name, metric, '/Pattern/yes')).at(-1);

  test('with one name for both pipe waits has them told apart by the system call', async (context) => {
    const job = start(context, PIPELINE, { env: sparseKernel(place.directory, { hidden: [], hasOnePipeWait: true }) });
    await context.expect.poll(() => ofYes(job, 'farm.blockedWorkers')).toBe(1);
    expect([await latest(job, 'blocked.pipeRead'), await latest(job, 'blocked.pipeWrite')]).toEqual([1, 1]);
  });

  test('that hides the call too leaves them unknown', async (context) => {
    const job = start(context, PIPELINE, {
      env: sparseKernel(place.directory, { hidden: ['syscall'], hasOnePipeWait: true }),
    });
    await context.expect.poll(() => ofYes(job, 'farm.busyWorkers')).toBe(0);
    expect(await ofYes(job, 'farm.blockedWorkers')).toBeUndefined();
    expect(await latest(job, 'blocked.pipeWrite')).toBeUndefined();
    expect((await job.show()).unavailable).toEqual([expect.stringContaining('pipe_wait')]);
  });
});
