// Each task logs its start and end, so the log shows how many ran at once and that each ran once.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need, servedPlace } from './harness.ts';

const place = servedPlace();
const ITEMS = Array.from({ length: 900 }, (_, index) => `t${index}`);
const task = (log, item) => `echo +${item} >>${log}; sleep 0.2; echo -${item} >>${log}`;

/** The most tasks that ran at once during the last 30 entries of the log. */
function recentPeak(log) {
  let running = 0;
  const counts = place
    .read(log)
    .trim()
    .split('\n')
    .map((line) => (running += line[0] === '+' ? 1 : -1));
  return Math.max(...counts.slice(-30));
}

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
    .toMatchObject({ patternProgram: program, knobs: [{ value: 2 }], findings: [{ id: 'too-few-workers' }] });
  expect(recentPeak(log)).toBe(2);
  for (const workers of [5, 3]) {
    await place.scansion(['tune', job.name, `workers=${workers}`]).done;
    await expect.poll(job.show).toMatchObject({ knobs: [{ value: workers }] });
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
  await expect.poll(async () => (await job.show()).advice ?? '').toMatch(/scansion run --jobserver \d+ -- make/);
  expect(await job.show()).toMatchObject({ pattern: 'farm', knobs: [] });
  await place.scansion(['cancel', job.name]).done;
});
