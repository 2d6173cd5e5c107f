// The server is stopped as soon as the trials have begun, so that they reach no verdict before the kill.
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { readAllChildren } from '@scansion/procfs';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { cpusOf } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { loggedTask, recentPeak } from '../support/task-log.ts';
import { emptyPlace } from '../support/vitest.ts';

const ALL = cpusOf('self');
const [FIRST, LAST] = [ALL.match(/^\d+/)[0], ALL.match(/\d+$/)[0]];
const ITEMS = Array.from({ length: 3000 }, (_, index) => index + 1);
/** Every job ends once the file `over` is there, since no starter may be left to cancel it. */
const task = (item) => `${loggedTask('log', item)}; [ ! -e ../over ] || exit 255`;

const NODE = `
const { appendFileSync, existsSync, writeFileSync } = require('node:fs');
const { farm, knob } = require(${JSON.stringify(join(ROOT, 'dist/skeletons/index.js'))});
const size = knob('size', { value: 3, min: 1, max: 9 });
async function work(item) {
  if (existsSync('../over')) process.exit();
  appendFileSync('log', '+\\n');
  await new Promise((resolve) => setTimeout(resolve, 200));
  appendFileSync('log', '-\\n');
  writeFileSync('size', String(size.value));
}
farm(Array(3000).keys(), work, { workers: 2, maxWorkers: 8 }).toArray();`;

const PYTHON = `
import os, pathlib, scansion, time
size = scansion.Knob("size", 3, min=1, max=9)
def log(sign):
    if os.path.exists("../over"): os._exit(0)
    with open("log", "a") as file: file.write(sign + "\\n")
def work(item):
    log("+"); time.sleep(0.2); log("-")
    pathlib.Path("size").write_text(str(size.value))
with scansion.ThreadFarm(2, max_workers=8) as farm: list(farm.map(work, range(3000)))`;

const xargs = (workers, input) => ['sh', '-c', `${input} xargs -P ${workers} -I {} sh -c '${task('{}')}'`];
const peak = (folder) => recentPeak(join(folder, 'log'));
const size = (folder) => Number(readFileSync(join(folder, 'size'), 'utf8'));
const slots = (count) => ['--jobserver', String(count)];
const parallel = ['parallel', '--will-cite', '--halt', 'now,fail=1', task('{}'), '::::', 'items'];
// One of its processes pins itself, and tasks that began during the trial go back too.
const pinned = `taskset -c ${LAST} sh -c 'echo $$ >pinned; while [ ! -e ../over ]; do sleep 1; done' & echo $$ >main; exec`;
const masks = (folder) => {
  const [main, own] = ['main', 'pinned'].map((name) => Number(readFileSync(join(folder, name), 'utf8')));
  const task = readAllChildren(main).find((pid) => pid !== own);
  return [cpusOf(main), cpusOf(task), cpusOf(own)];
};

/** A name, the command, its flags, the knob, the value to try, and what the job shows before and during the trial. */
const KINDS = [
  ['xargs-pipe', xargs(4, 'cat items |'), [], 'workers', 2, peak, 4, 2],
  ['xargs-file', xargs(2, '<items'), [], 'workers', 5, peak, 2, 5],
  ['make-more', ['make'], slots(2), 'workers', 5, peak, 2, 5],
  ['make-fewer', ['make'], slots(3), 'workers', 2, peak, 3, 2],
  ['parallel', parallel, slots(2), 'workers', 4, peak, 2, 4],
  ['node-farm', ['node', '-e', NODE], [], 'workers', 5, peak, 2, 5],
  ['node-knob', ['node', '-e', NODE], [], 'size', 7, size, 3, 7],
  ['python-farm', ['python3', '-c', PYTHON], [], 'workers', 5, peak, 2, 5],
  ['python-knob', ['python3', '-c', PYTHON], [], 'size', 7, size, 3, 7],
  ['affinity', xargs(2, `${pinned} <items`), [], 'affinity', FIRST, masks, [ALL, ALL, LAST], [FIRST, FIRST, FIRST]],
].filter(([name]) => name !== 'affinity' || FIRST !== LAST);

/** Asks the starter itself, as a tool would. */
async function hasFallback(starterPid) {
  const variables = readAllChildren(starterPid).map((pid) => readFileSync(`/proc/${pid}/environ`, 'latin1'));
  const socket = connect(variables.join('').match(/SCANSION_TDP=([^\0]+)/)[1]);
  socket.write('{"op":"init","tool":"test"}\n{"id":1,"op":"get","name":"fallbacks"}\n');
  const [answer] = await once(socket, 'data');
  socket.destroy();
  return Object.keys(JSON.parse(answer).value).length > 0;
}

function startJobs(context, place, kinds) {
  context.onTestFinished(async () => {
    writeFileSync(place.path('over'), '');
    await all(jobs, ({ job }) => job.done);
  });
  const jobs = kinds.map(([kind, argv, flags, knob, value, read, before, during]) => {
    const cwd = place.path(kind);
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'items'), ITEMS.join('\n'));
    writeFileSync(join(cwd, 'Makefile'), `all: ${ITEMS.map((item) => `t${item}`).join(' ')}\nt%:\n\t@${task('$@')}\n`);
    const job = place.job(argv, { cwd, flags, env: { HOME: cwd } });
    const shows = (expected) => expect.poll(() => read(cwd), { message: kind }).toEqual(expected);
    const tune = (to = value) => place.post(`/jobs/${job.name}/actions`, { knob, value: to });
    const hasBaseline = () =>
      expect.poll(async () => (await place.series(job.name, 'farm.taskSeconds')).length).toBeGreaterThan(5);
    return { kind, job, knob, before, during, shows, tune, hasBaseline };
  });
  return jobs;
}

const all = (jobs, step) => Promise.all(jobs.map(step));

/** Answers with the jobs that are on trial. On a busy machine, an early one may have had its verdict by the stop. */
async function beginTrials(server, jobs) {
  await all(jobs, ({ tune }) => tune());
  server.child.kill('SIGSTOP');
  await all(jobs, ({ shows, during }) => shows(during));
  const isOpen = await all(jobs, ({ job }) => hasFallback(job.pid));
  const open = jobs.filter((_, at) => isOpen[at]);
  expect(open.length).toBeGreaterThan(jobs.length / 2);
  return open;
}

test('every kind of knob goes back when the server dies, and again when the starter does', async (context) => {
  for (const program of ['make', 'parallel', 'python3', 'taskset']) need(context, program);
  const place = emptyPlace(context);
  const first = await place.serve();
  const started = startJobs(context, place, KINDS);
  await all(started, ({ hasBaseline }) => hasBaseline());
  const jobs = await beginTrials(first, started).finally(() => first.child.kill('SIGKILL'));
  await all(jobs, ({ shows, before }) => shows(before));

  const second = await place.serve();
  const takenBack = {
    verdict: 'inconclusive',
    measuredGain: null,
    note: expect.stringContaining('took the change back'),
  };
  const event = expect.objectContaining({ kind: 'trial-abandoned' });
  await all(jobs, async ({ kind, job }) => {
    await expect.poll(job.show, { message: kind }).toMatchObject({ events: expect.arrayContaining([event]) });
    // The frames from before the kill may have been enough for a true verdict.
    const [action] = (await job.show()).actions;
    if (action.after) expect(action.after.toSeconds).toBeLessThanOrEqual((await job.show()).events.at(-1).atSeconds);
    else expect(action, kind).toMatchObject(takenBack);
    const since = (await job.show()).totals.wallSeconds;
    await expect.poll(async () => (await job.show()).totals.wallSeconds).toBeGreaterThan(since + 5);
  });

  try {
    const open = await beginTrials(second, jobs);
    await all(open, ({ job }) => job.child.kill('SIGKILL') && job.exited);
    await all(open, ({ shows, before }) => shows(before));
  } finally {
    second.child.kill('SIGCONT');
  }
}, 240_000);

test('a change that has had its verdict stays, and is what the next trial goes back to', async (context) => {
  need(context, 'make');
  const place = emptyPlace(context);
  const server = await place.serve();
  const jobs = startJobs(
    context,
    place,
    KINDS.filter(([kind]) => /^(xargs-file|make-more)$/.test(kind)),
  );
  await all(jobs, async ({ job, hasBaseline, tune }) => {
    await hasBaseline();
    await tune();
    await expect.poll(job.show).toMatchObject({ actions: [{ verdict: 'helped' }] });
  });
  const actions = await all(jobs, ({ tune }) => tune(7));
  server.child.kill('SIGSTOP');
  await all(jobs, ({ shows }) => shows(7))
    .then(() => all(jobs, ({ job }) => job.child.kill('SIGKILL') && job.exited))
    .finally(() => server.child.kill('SIGCONT'));
  expect(actions).toMatchObject([{ verdict: 'pending' }, { verdict: 'pending' }]);
  await all(jobs, ({ shows }) => shows(5));
});
