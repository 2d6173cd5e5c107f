// A low limit on open files, and other faults that come before the job exists.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const JOB = `sh -c 'echo "ran with $(ulimit -n)"; exit 3'`;

test.for(['', '--jobserver 2 --log'])(
  'under each limit, the job runs or Node fails to start: run %s',
  async (flags) => {
    const outcomes = [];
    // Each limit up to the first few at which the job is watched.
    for (let limit = 16; outcomes.filter((each) => each === 'watched').length < 3; limit++) {
      const script = `ulimit -c 0 -n ${limit}; $S run --quiet --name limited ${flags} -- ${JOB}`;
      const { code, stdout, stderr } = await place.bash(script).done;
      if (stdout === '') {
        expect([limit, code === 0, stderr]).toEqual([limit, false, expect.not.stringContaining('scansion: ')]);
        expect(outcomes).toEqual([]);
        continue;
      }
      expect([code, stdout]).toEqual([3, `ran with ${limit}\n`]);
      expect(stderr).toMatch(new RegExp(`^$|^scansion: .*\\(ulimit -n\\) is ${limit},.*unwatched.*\\n$`));
      outcomes.push(stderr ? 'unwatched' : 'watched');
      // Between the two ends, nothing changes.
      if (outcomes.length === 6 && stderr) limit = Number(/needs (\d+)/.exec(stderr)[1]) - 2;
    }
    expect(outcomes).toContain('unwatched');
    expect(await place.get('/jobs/limited')).toMatchObject({ state: 'failed', exitCode: 3 });
  },
);

test('an unwatched job inherits as any other does, and a missing one is reported', async () => {
  const job = `sh -c 'ls /proc/$$/fd; grep "^Sig[BI]" /proc/self/status; env | grep -v ^_=' 7</dev/null`;
  const bare = await place.bash(`ulimit -n 30; ${job}; true`).done;
  expect((await place.bash(`ulimit -n 30; $S run -- ${job}; true`).done).stdout).toBe(bare.stdout);
  expect((await place.bash('ulimit -n 30; $S run -- no-such-program').done).code).toBe(127);
});

test('a descriptor above the limit reaches the job', async () => {
  const listWith = async (wrapper) =>
    (await place.bash(`exec 200>&1; ulimit -n 100; ${wrapper} sh -c 'ls /proc/$$/fd'`).done).stdout;
  const bare = await listWith('');
  expect([bare, await listWith('$S run --quiet --')]).toEqual([expect.stringContaining('\n200\n'), bare]);
});

test('any other fault before the job exists is a failure, with its reason', async () => {
  const fault = `const fs = require('node:fs'), { openSync } = fs;
    fs.openSync = (path, ...rest) => { if (path === '/dev/null') throw new Error('ENFILE'); return openSync(path, ...rest); };`;
  writeFileSync(place.path('fault.cjs'), fault);
  const run = place.start('node', ['--require', './fault.cjs', place.command, 'run', '--quiet', '--', 'echo', 'ran']);
  expect(await run.done).toMatchObject({
    code: 126,
    stdout: '',
    stderr: 'scansion: The job was not started: ENFILE\n',
  });
});
