import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { recentPeak as peakOf, loggedTask as task } from '../support/task-log.ts';
import { AFFINITY, among, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const ITEMS = Array.from({ length: 900 }, (_, index) => `t${index}`);
const recentPeak = (log) => peakOf(place.path(log));

function writeMakefile(log) {
  writeFileSync(
    place.path('Makefile'),
    `all:\n\t@cd . && $(MAKE) -s inner\ninner: ${ITEMS.join(' ')}\nt%:\n\t@${task(log, '$@')}\n`,
  );
}

test.for([
  ['make', ['make']],
  ['parallel', ['parallel', '--will-cite', task('parallel.log', '{}'), ':::', ...ITEMS]],
])('%s grows and shrinks, and does each task once', async ([program, argv], context) => {
  need(context, program);
  const log = `${program}.log`;
  writeMakefile(log);
  const job = place.job(argv, { flags: ['--jobserver', '2'], env: { HOME: place.directory } });
  await expect
    .poll(job.show)
    .toMatchObject({ patternProgram: program, knobs: [{ value: 2 }, AFFINITY], findings: among('too-few-workers') });
  expect(recentPeak(log)).toBe(2);
  for (const workers of [5, 3]) {
    await place.scansion(['tune', job.name, `workers=${workers}`]).done;
    await expect.poll(job.show).toMatchObject({ knobs: [{ value: workers }, AFFINITY] });
    await expect.poll(() => recentPeak(log)).toBe(workers);
  }
  await place.scansion(['cancel', job.name]).done;
  const starts = place.read(log).match(/^\+.*/gm);
  expect(new Set(starts).size).toBe(starts.length);
});

test('make ends cleanly under the jobserver, with the flags and variables that it was given', async (context) => {
  need(context, 'make');
  writeFileSync(place.path('Makefile'), 'all: a b c\na b c:\n\techo $(WORD)\n');
  const job = place.job(['make'], { flags: ['--jobserver', '3'], env: { MAKEFLAGS: 's -- WORD=hi' } });
  expect(await job.done).toMatchObject({ code: 0, stdout: 'hi\nhi\nhi\n', stderr: '' });
});

test('make -j2 is a farm with no knob, and the advice gives the command for next time', async (context) => {
  need(context, 'make');
  writeMakefile('plain.log');
  const job = place.job(['make', '-j2']);
  await expect.poll(async () => (await job.show()).advice ?? '').toMatch(/scansion run .*--jobserver \d+ -- make/);
  expect(await job.show()).toMatchObject({ pattern: 'farm', knobs: [AFFINITY] });
  await place.scansion(['cancel', job.name]).done;
});

// It takes a slot for each task after its first, as the protocol asks.
const CLIENT = `
import os, re, subprocess, threading
read, write = map(int, re.search(r'--jobserver-auth=(\\d+),(\\d+)', os.environ['MAKEFLAGS']).groups())
run = lambda item: subprocess.run('${task('client.log', '%d')}' % (item, item), shell=True)
def borrow(item, token):
    run(item)
    os.write(write, token)
threading.Thread(target=lambda: [run(item) for item in range(1000, 2000)]).start()
for item in range(1000):
    threading.Thread(target=borrow, args=(item, os.read(read, 1))).start()`;

test('any other client of the jobserver is a farm too', async (context) => {
  need(context, 'python3');
  const job = place.job(['python3', '-c', CLIENT], { flags: ['--jobserver', '2'] });
  await expect.poll(job.show).toMatchObject({ pattern: 'farm', knobs: [{ value: 2 }, AFFINITY] });
  await place.scansion(['tune', job.name, 'workers=4']).done;
  await expect.poll(() => recentPeak('client.log')).toBe(4);
  await expect.poll(async () => (await place.get(`/jobs/${job.name}/lanes`)).lanes.length).toBeGreaterThanOrEqual(4);
  await place.scansion(['cancel', job.name]).done;
});

test('make accepts the slots in the form that is meant for ninja', async (context) => {
  need(context, 'make');
  writeFileSync(place.path('Makefile'), 'ninja:\n\t@echo $(MAKEFLAGS)\n');
  const { stdout, stderr } = await place.job(['make', 'ninja'], { flags: ['--jobserver', '3'] }).done;
  expect([stdout, stderr]).toEqual([expect.stringMatching(/-j3 --jobserver-auth=(\d+,\d+|fifo:\/)/), '']);
});
