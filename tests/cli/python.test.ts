import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { AFFINITY, field, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const knob = (job, name) => field(job, ({ knobs }) => knobs?.find((each) => each.name === name));
const peak = (job, metric, focus) =>
  expect.poll(async () => Math.max(...(await place.series(job.name, metric, focus))));
const tune = (job, setting) => place.scansion(['tune', job.name, setting]).done;
const SOURCE = { PYTHONPATH: join(ROOT, 'packages/python'), PYTHONDONTWRITEBYTECODE: '1' };

function script(source) {
  const path = place.path(`${place.newName()}.py`);
  writeFileSync(path, source);
  return path;
}

beforeEach((context) => need(context, 'python3'));

test('outside Scansion, the farms behave as executors', async () => {
  const args = ['-m', 'unittest', 'discover', '-s', join(ROOT, 'packages/python/tests')];
  const { code, stderr } = await place.start('python3', args, { env: SOURCE }).done;
  expect(code, stderr).toBe(0);
});

test.for(['ThreadFarm', 'ProcessFarm'])('a %s is measured and tuned, with its own measures and knob', async (Farm) => {
  const path = script(`
import scansion, sys, time
pages = scansion.Knob("pages", 0, min=0, max=9)
@scansion.region("fetch")
def fetch(item):
    time.sleep(0.05)
    scansion.count("pages", pages.value)
if __name__ == "__main__":
    scansion.phase("fetching")
    with scansion.${Farm}(1, max_workers=4, name="fetcher") as farm:
        futures = [farm.submit(fetch, item) for item in range(9000)]
        sys.stdin.read()
        farm.shutdown(cancel_futures=True)
`);
  const job = place.job(['python3', path]);
  await knob(job, 'workers').toMatchObject({ value: 1, min: 1, max: 4, available: true });
  await peak(job, 'farm.totalTasks').toBe(9000);
  await tune(job, 'workers=3');
  await tune(job, 'pages=5');
  await knob(job, 'workers').toMatchObject({ value: 3, requested: 3 });
  await peak(job, 'farm.busyWorkers').toBeGreaterThan(2);
  await peak(job, 'pages').toBeGreaterThan(0);
  await peak(job, 'region.busyThreads', '/Code/fetch').toBeGreaterThan(0);
  job.child.stdin.end();
  expect(await job.done).toMatchObject({ code: 0, stderr: '' });
  await field(job, (shown) => shown).toMatchObject({
    state: 'succeeded',
    pattern: 'farm',
    patternProgram: 'fetcher',
    knobs: [{ available: false }, { available: false }, AFFINITY],
    events: expect.arrayContaining([expect.objectContaining({ kind: 'phase', text: 'fetching' })]),
  });
});

test('a later program ignores what was asked of an earlier one', async () => {
  const path = script(`
import scansion, sys
with scansion.ThreadFarm(2, name=sys.argv[1]) as farm:
    sys.stdin.readline()
    print(farm.workers)
`);
  const both = 'export PYTHONPATH="$SCANSION_PYTHONPATH"; python3 "$0" first; python3 "$0" second';
  const job = place.job(['sh', '-c', both, path]);
  await knob(job, 'workers').toMatchObject({ value: 2 });
  await tune(job, 'workers=5');
  await knob(job, 'workers').toMatchObject({ value: 5 });
  job.child.stdin.write('\n');
  await field(job, ({ patternProgram }) => patternProgram).toBe('second');
  await knob(job, 'workers').toMatchObject({ value: 2, available: true });
  job.child.stdin.end();
  expect((await job.done).stdout).toBe('5\n2\n');
});

test('a forked child has no copy of the socket, and its exit leaves the knobs alone', async () => {
  const path = script(`
import os, scansion, stat, sys
def sockets():
    paths = ["/proc/self/fd/" + fd for fd in os.listdir("/proc/self/fd") if int(fd) > 2]
    return sum(os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode) for path in paths)
depth, before = scansion.Knob("depth", 1, min=1, max=9), sockets()
if os.fork() == 0:
    sys.exit(print("closed", before - sockets()))
os.wait()
print("waited", flush=True)
sys.stdin.read()
`);
  const job = place.job(['python3', path]);
  await job.says('closed 1\nwaited');
  await knob(job, 'depth').toMatchObject({ available: true });
  await tune(job, 'depth=4');
  await knob(job, 'depth').toMatchObject({ value: 4, available: true });
  job.child.stdin.end();
  await job.done;
});

test.for(['missing', 'closed', 'deaf'])('a %s socket does the program no harm', async (fault) => {
  const path = script(`
import os, scansion, signal, socket, sys
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
if sys.argv[1] != "missing":
    server = socket.socket(socket.AF_UNIX)
    server.bind(os.environ["SCANSION_TDP"])
    server.listen()
with scansion.ThreadFarm(2) as farm:
    if sys.argv[1] == "closed":
        server.accept()[0].close()
    for step in range(20000):
        scansion.phase("x" * 100)
    print(sum(farm.map(abs, range(100))))
`);
  const env = { ...SOURCE, SCANSION_TDP: place.path(`${fault}.sock`) };
  expect(await place.start('python3', [path, fault], { env }).done).toMatchObject({
    code: 0,
    stdout: '4950\n',
    stderr: '',
  });
});
