import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();

test('every setting is run, one that fails is shown, and the sweep is one row', async () => {
  const line = 'echo "=$WORD {n}"; test {n} != 3 && sleep $((2 - {n})).1';
  const words = [
    'sweep',
    '--name',
    'grid',
    '--vary',
    'n=1..3',
    '--vary',
    'WORD=a\\,b',
    '--repeat',
    '2',
    '--prepare',
    'echo {n} >>prepared',
  ];
  const { code, stdout, stderr } = await place.scansion([...words, '--json', '--', 'sh', '-c', line]).done;
  const { id, settings, best } = JSON.parse(stdout);
  expect([code, best.values]).toEqual([0, { n: '2', WORD: 'a,b' }]);
  expect(settings.map(({ jobs, failures }) => [jobs.length, failures])).toEqual([
    [2, 0],
    [2, 0],
    [2, 2],
  ]);
  expect([settings[0].gain, settings[2].gain, best.low < best.high]).toEqual([1, null, true]);
  expect(stderr).toContain('6 of 6');
  expect(readFileSync(place.path('prepared'), 'utf8').trim().split('\n').slice(0, 3).sort()).toEqual(['1', '2', '3']);

  expect(await place.get('/jobs?search=grid')).toMatchObject({ total: 1, jobs: [{ sweep: id, state: 'succeeded' }] });
  expect((await place.get(`/jobs?search=sweep=${id}`)).total).toBe(6);
  expect(await place.scansion(['show', id]).output()).toContain('2 failed');
  await place.scansion(['export', id, '-o', 'runs.csv']).output();
  expect(parse(readFileSync(place.path('runs.csv')), { columns: true })).toContainEqual(
    expect.objectContaining({ n: '3', state: 'failed', last_line: "'=a,b 3" }),
  );
  await place.scansion(['report', id, '-o', 'sweep.html']).output();
  expect(readFileSync(place.path('sweep.html'), 'utf8')).toContain('is the fastest');
});

test('Ctrl-C keeps what was measured, and the same command goes on from there', async () => {
  const line = 'echo {n} >>ran; test $(wc -l <ran) != 3 || kill -INT 0';
  const start = () => place.bash(`setsid -w $S sweep --vary n=1..4 --repeat 1 --json -- sh -c '${line}'`).done;
  const stopped = await start();
  expect([stopped.code, JSON.parse(stopped.stdout).doneRuns]).toEqual([130, 2]);
  expect(JSON.parse((await start()).stdout)).toMatchObject({ id: JSON.parse(stopped.stdout).id, doneRuns: 4 });
  expect(readFileSync(place.path('ran'), 'utf8').trim().split('\n')).toHaveLength(5);
});

test.for([
  [['--vary', 'a=1..40', '--vary', 'b=1..40'], 'at most 1000 settings'],
  [['--vary', 'a=1..999999999'], 'at most 1000 settings'],
  [['--vary', 'a=1,,2'], 'A value is empty'],
  [['--vary', 'N=1,2'], 'Write them alike'],
])('%j is refused at once', async ([flags, words]) => {
  expect(await place.scansion(['sweep', ...flags, '--', 'echo', '{n}']).done).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(words),
  });
});
