// The submit files of docs/clusters.md, on a real pool.

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { startCondor, TESTER } from '../support/condor-pool.ts';
import { ROOT } from '../support/paths.ts';
import { emptyPlace } from '../support/vitest.ts';

const place = emptyPlace({ onTestFinished: afterAll });
const MANUAL = readFileSync(join(ROOT, 'docs/clusters.md'), 'utf8');
const SUBMIT_FILES = [...MANUAL.matchAll(/```ini\n(# (\S+)\.sub\n.*?)```/gs)].map(([, text, name]) => [name, text]);

beforeAll(async () => {
  await startCondor(place);
  await place.serve();
});

test.concurrent.for(SUBMIT_FILES)(
  '%s.sub gives a job with its page',
  { timeout: 120_000 },
  async ([name, text], { expect }) => {
    const cwd = place.path(name);
    mkdirSync(join(cwd, 'scansion-home'), { recursive: true, mode: 0o700 });
    const files = {
      'job.sub': text
        .replace('/opt/node/bin', dirname(process.execPath))
        .replace('http://head:7717', place.url)
        .replace('queue', 'log = events\nqueue'),
      'scansion-home/token': await place.scansion(['token', 'create', name, '--role', 'runner']).output(),
      'input.dat': 'solved\n',
      solve: '#!/bin/sh\ncat "$1"; head -c 300M /dev/zero | sha256sum >/dev/null; exit 7\n',
    };
    for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, file), content, { mode: 0o700 });
    cpSync(join(ROOT, 'dist/scansion-starter.cjs'), join(cwd, 'scansion-starter.cjs'));
    execFileSync('chown', ['-R', `${TESTER}:${TESTER}`, cwd]);
    const [, cluster] = (await place.start('condor_submit', ['-terse', 'job.sub'], { cwd }).output()).match(/^(\d+)/);
    await expect.poll(() => place.read(`${name}/events`), { timeout: 90_000 }).toContain('return value 7');
    expect(place.read(`${name}/solve.out`)).toBe('solved\n');
    const imported = name === 'live' ? undefined : await place.scansion(['import', cwd]).output();
    const id = imported?.match(/job (\w+)/)[1] ?? (await place.get(`/jobs?search=condor=${cluster}.0`)).jobs[0].id;
    const job = await place.get(`/jobs/${id}`);
    expect(job).toMatchObject({ name: 'solve', exitCode: 7 });
    expect(job.totals.cpuSeconds).toBeGreaterThan(0);
  },
);
