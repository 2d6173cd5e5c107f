import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const json = async (...words) => JSON.parse(await place.scansion([...words, '--json']).output());

test('a finished job keeps its fix, and a rerun with it measures the gain', async () => {
  const line = 'echo ran >>runs; seq 30 | xargs -P 1 -n 1 sh -c "sleep 0.25"; echo "the end"';
  await place.scansion(['run', '--name', 'naps', '--label', 'a=b', '--', 'sh', '-c', line]).done;
  const before = await json('show', 'naps');
  expect(before.findings[0].fix).toMatchObject({
    kind: 'rerun',
    command: ['sh', '-c', expect.stringMatching(/xargs -P[2-9] -n 1 sh/)],
  });
  expect(await place.scansion(['show', 'naps']).output()).toContain(`scansion rerun ${before.id} --fix`);

  const { stdout, stderr } = await place.scansion(['rerun', 'naps', '--fix', '--json'], { cwd: '/' }).done;
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({ before: before.id, verdict: 'helped', predictedGain: expect.any(Number) });
  expect([stderr.includes('the end'), readFileSync(place.path('runs'), 'utf8')]).toEqual([true, 'ran\nran\n']);
  expect(await json('show', result.after)).toMatchObject({ name: 'naps', labels: { a: 'b' }, reruns: [result] });

  // A later run is told, and is not changed.
  await place.scansion(['run', '--name', 'naps', '--', 'sh', '-c', line]).done;
  expect((await json('show', 'naps')).command).toEqual(before.command);
  expect(await place.scansion(['show', 'naps']).output()).toMatch(`in run ${result.after}`);
  expect(await place.scansion(['needs', 'naps']).output()).toMatch(`helped in ${result.after}`);
  expect((await place.get('/rules/fix-xargs-workers')).record).toMatchObject({ applied: 1, helped: 1, hurt: 0 });

  const { path } = await place.post('/links', { name: 'lobby', hidesCommands: true });
  const authorization = `Bearer ${new URL(path, place.url).searchParams.get('token')}`;
  const hidden = await fetch(`${place.url}/api/v1/jobs/${before.id}`, { headers: { authorization } });
  expect(await hidden.text()).not.toContain('the end');

  writeFileSync(
    place.path('site.yaml'),
    'id: site\npriority: 50\njob: naps\nwhen: finding.value > 1\nsay: Use ours.\nfix: { for: too-few-workers, env: { SITE: "{finding.value}" } }\n',
  );
  await place.scansion(['rules', 'import', 'site.yaml']).output();
  expect((await json('show', before.id)).findings[0].fix).toMatchObject({
    rule: 'site',
    env: { SITE: expect.any(String) },
  });
  const again = await json('rerun', before.id, '--fix');
  expect(again).toMatchObject({ verdict: 'no-change', isLossLeft: true });
  expect((await json('show', again.after)).findings[0].fix.rule).not.toBe('site');
  const inspected = await place.post('/drafts/inspect', {
    text: readFileSync(place.path('site.yaml'), 'utf8'),
    job: before.id,
  });
  expect(inspected.view).toMatchObject({ outcome: 'fires', summary: 'Use ours.' });
});

test('what cannot be run again is refused, and nothing runs', async () => {
  await place.scansion(['run', '--name', 'secret', '--', 'true', '--password=hunter2']).done;
  const refused = await place.scansion(['rerun', 'secret']).done;
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/scansion run --name secret .* -- true '--password=\*\*\*'/),
  });
  expect((await place.scansion(['rerun', 'secret', '--fix']).done).stderr).toContain('has no fix');

  const { token } = await place.post('/tokens', { name: 'other', role: 'runner' });
  await place.scansion(['run', '--name', 'theirs', '--', 'true'], { env: { SCANSION_TOKEN: token } }).done;
  expect((await place.scansion(['rerun', 'theirs']).done).stderr).toContain('recorded with another token');
  expect((await place.get('/jobs?search=rerun-of=')).jobs.filter(({ name }) => name !== 'naps')).toEqual([]);
});

test('a rerun that had nothing left to do proves nothing', async () => {
  await place.scansion(['run', '--name', 'built', '--', 'sh', '-c', 'test -e built || { sleep 6; : >built; }']).done;
  expect(await json('rerun', 'built')).toMatchObject({ gain: expect.any(Number), verdict: 'inconclusive' });
});

test('a rerun that fails has its status, and no gain', async () => {
  await place.scansion(['run', '--name', 'once', '--', 'mkdir', 'once']).done;
  const { code, stdout } = await place.scansion(['rerun', 'once', '--json']).done;
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { gain: null, verdict: 'inconclusive' }]);
});
