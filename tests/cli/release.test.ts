// Each folder in releases/ holds what that commit wrote of real jobs, and what its API answered about them, by path.
// They are never made again.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { emptyPlace } from '../support/vitest.ts';

const FOLDER = join(ROOT, 'tests/cli/releases/4744213');
const unpack = (name) => gunzipSync(readFileSync(join(FOLDER, `${name}.gz`)));
/** The one change that is meant: a secret that it stored is masked. */
const answersIn = (name) => JSON.parse(unpack(name).toString().replaceAll('hunter2', '***'));

const serve = (place) => place.serve({ flags: ['--keep-days', '100000'] });

/** A series may have gained zeros where it had no value, and lost nothing. */
function expectWhole(chart, before) {
  expect(before.series.length).toBeGreaterThan(20);
  for (const { metric, focus, buckets } of before.series) {
    const now = chart.series.find((each) => each.metric === metric && each.focus === focus);
    expect(now?.buckets, metric).toEqual(expect.arrayContaining(buckets));
  }
}

test('its store opens whole: jobs, findings, actions, samples, output, a rule and a link', async (context) => {
  const place = emptyPlace(context);
  mkdirSync(place.home, { mode: 0o700 });
  writeFileSync(join(place.home, 'scansion.duckdb'), unpack('scansion.duckdb'));
  await serve(place);
  const { '/jobs/naps/chart': chart, '/links': links, ...answers } = answersIn('store-answers.json');
  expect(answers['/jobs/naps'].actions).toMatchObject([{ verdict: 'helped' }]);
  // Praise needs an account, which that release did not keep.
  answers['/jobs/naps'].headline.tone = 'info';
  for (const [path, answer] of Object.entries(answers)) expect(await place.get(path), path).toMatchObject(answer);
  expectWhole(await place.get('/jobs/naps/chart'), chart);

  const token = new URL(links.links[0].path, place.url).searchParams.get('token');
  const asViewer = await place.scansion(['jobs', 'branch=main'], { env: { SCANSION_TOKEN: token } }).done;
  expect(asViewer.stdout).toContain('fails');
  expect((await place.scansion(['jobs', 'hunter2']).done).stdout).toBe('No job matches.\n');
});

test('its recording is imported whole', async (context) => {
  const place = emptyPlace(context);
  await serve(place);
  writeFileSync(place.path('pipe.scansion'), unpack('pipe.scansion'));
  expect(await place.scansion(['import', 'pipe.scansion']).done).toMatchObject({ code: 0, stderr: '' });
  const answers = answersIn('recording-answers.json');
  const { id, command, state, stages, totals, programs, processes, findings } = answers['/jobs/sh'];
  const job = await place.get('/jobs/sh');
  expect(job).toMatchObject({ id, command, state, stages, totals, programs, processes });
  // Findings are drawn anew from the samples, so their words may differ.
  expect(job.findings[0]).toMatchObject({ id: findings[0].id, focus: findings[0].focus });
  expectWhole(await place.get('/jobs/sh/chart'), answers['/jobs/sh/chart']);
});

test('its rule file passes its test, and is saved as it is', async (context) => {
  const place = emptyPlace(context);
  await serve(place);
  const file = join(FOLDER, 'few-naps.yaml');
  expect(await place.scansion(['rules', 'check', file]).done).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 test passed'),
  });
  await place.scansion(['rules', 'import', file]).done;
  expect(await place.get('/rules/few-naps')).toMatchObject({ text: readFileSync(file, 'utf8'), mode: 'act' });
});
