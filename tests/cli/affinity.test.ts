import { expect, test } from 'vitest';
import { cpusOf } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const ALL = cpusOf('self');
const [FIRST, LAST] = [ALL.match(/^\d+/)[0], ALL.match(/\d+$/)[0]];

// The second thread pins itself.
const PROGRAM = `
import os, sys, threading
def pinned():
    os.sched_setaffinity(0, {${LAST}})
    print(os.getpid(), threading.get_native_id(), flush=True)
    sys.stdin.read()
threading.Thread(target=pinned).start()`;

test("affinity moves every thread of any job, and Undo gives back the job's own pinning", async (context) => {
  need(context, 'python3');
  if (FIRST === LAST) context.skip('This needs two CPUs');
  const job = place.job(['python3', '-c', PROGRAM]);
  await job.says('\n');
  const [pid, thread] = job.stdout.trim().split(' ');
  const masks = () => [cpusOf(pid), cpusOf(`${pid}/task/${thread}`)];
  await expect.poll(job.show).toMatchObject({ knobs: [{ name: 'affinity', value: ALL, min: null, max: null }] });

  const refused = await place.scansion(['tune', job.name, 'affinity=4000']).done;
  expect(refused.stderr).toContain('affinity cannot be 4000. Choose from the CPUs');
  const { stdout } = await place.scansion(['tune', job.name, `affinity=${FIRST}`, '--wait', '--json']).done;
  expect(JSON.parse(stdout)).toMatchObject({ from: ALL, to: FIRST, verdict: 'inconclusive', measuredGain: null });
  expect(masks()).toEqual([FIRST, FIRST]);
  await expect.poll(job.show).toMatchObject({ knobs: [{ value: FIRST, requested: FIRST }] });

  await place.post(`/jobs/${job.name}/actions/1/undo`);
  expect(masks()).toEqual([ALL, LAST]);
  job.child.stdin.end();
  expect((await job.done).code).toBe(0);
});
