// A job gets what it would have had without Scansion, and its caller gets the job's own status.
import { constants, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();

/** Runs the script with `$W` empty, then with `$W` as the wrapper, and expects no difference. */
async function expectSame(script) {
  const bare = await place.bash(`W=; ${script}`).done;
  expect(await place.bash(`W="$S run --quiet --"; ${script}`).done).toEqual(bare);
  return bare;
}

describe('inheritance', () => {
  test('standard streams', async () => {
    const { stdout, stderr } = await expectSame(`echo in | $W sh -c 'cat; echo out; echo err >&2'`);
    expect([stdout, stderr]).toEqual(['in\nout\n', 'err\n']);
  });

  test('extra descriptors, and no others', async () => {
    const { stdout } = await expectSame(`$W sh -c 'echo three >&3; ls /proc/$$/fd' 3>&1 9</dev/null 200>/dev/null`);
    expect(stdout).toMatch(/three\n.*200\n.*3\n.*9\n/s);
  });

  test("a make jobserver, whose two ends look like Node's own pipes", async (context) => {
    need(context, 'make');
    writeFileSync(place.path('Makefile'), 'all:\n\t+@$(W) $(MAKE) -s inner\ninner:\n\t@echo made\n');
    expect(await expectSame('make -s -j2 W="$W"')).toMatchObject({ stdout: 'made\n', stderr: '' });
  });

  test('an exported bash function', async () => {
    expect((await expectSame('greet() { echo hi; }; export -f greet; $W bash -c greet')).stdout).toBe('hi\n');
  });

  test('arguments and variables that are not UTF-8, empty, or look like our flags', async () => {
    const { stdout } = await expectSame(
      `V=$'\\xff' $W sh -c 'printf "%s|" "$V" "$@" | od -An -c' sh $'caf\\xe9' '' --name -- --help`,
    );
    expect(stdout.replace(/\s/g, '')).toBe('377|caf351||--name|--|--help|');
  });

  test('signal handling, the open-files limit and the umask', async () => {
    await expectSame(`ulimit -Sn 333; umask 027; $W sh -c 'grep "^Sig[BI]" /proc/self/status; ulimit -n; umask'; true`);
  });

  test('the token is kept from the job, and the TDP socket from other users', async () => {
    const script = 'echo "[$SCANSION_TOKEN]"; stat -c %a "$(dirname "$SCANSION_TDP")"';
    const { stdout } = await place.job(['sh', '-c', script], { env: { SCANSION_TOKEN: place.token } }).done;
    expect(stdout).toBe('[]\n700\n');
  });

  test('a megabyte into the pipe that the starter also prints to', async () => {
    const reader = `{ read link; read warning; : >told; tr -cd '\\0' | wc -c; }`;
    const job = `until [ -e told ]; do sleep 0.05; done; cp /proc/self/fdinfo/1 pipe; head -c 1000000 /dev/zero`;
    const { stdout } = await place.bash(`SCANSION_TOKEN=wrong $S run -- sh -c '${job}' 2>&1 | ${reader}`).done;
    expect(stdout.trim()).toBe('1000000');
    expect(Number.parseInt(place.read('pipe').match(/flags:\s*(\d+)/)[1], 8) & constants.O_NONBLOCK).toBe(0);
  });
});

describe('exit status', () => {
  test.for([
    ['exit 0', 0, 'succeeded'],
    ['exit 42', 42, 'failed'],
    ['kill -TERM $$', 143, 'failed'],
    ['kill -KILL $$', 137, 'failed'],
    ['kill -40 $$', 168, 'failed'],
  ])('%s', async ([script, code, state]) => {
    const job = place.job(['sh', '-c', script]);
    expect((await job.done).code).toBe(code);
    expect(await job.show()).toMatchObject({ exitCode: code, state });
    expect((await place.scansion(['wait', job.name]).done).code).toBe(code);
  });

  test.for([
    ['no-such-program', undefined, 127, /no-such-program: command not found/],
    ['echo hi', undefined, 127, /sh -c/],
    ['./plain', ['text', 0o644], 126, /chmod \+x/],
    ['/tmp', undefined, 126, /is a directory/],
    ['./crlf', ['#!/bin/sh\r\necho hi\r\n', 0o755], 127, /CRLF/],
    ['./binary', ['\0\0\0\0', 0o755], 126, /cannot run/],
    ['./bare', ['echo no line needed >&2; exit 5\n', 0o755], 5, /no line needed/],
  ])('%s', async ([command, file, code, message]) => {
    if (file) writeFileSync(place.path(command), file[0], { mode: file[1] });
    expect(await place.job([command]).done).toMatchObject({ code, stderr: expect.stringMatching(message) });
  });

  test("orphans are reaped, and the job's own status is not lost among theirs", async () => {
    const script = `for i in 1 2 3 4 5; do (sh -c 'echo $$ >>orphans; exit 9' &); done
      until [ "$(cat orphans 2>/dev/null | wc -l)" = 5 ]; do sleep 0.02; done
      for pid in $(cat orphans); do while [ -e /proc/$pid ]; do sleep 0.02; done; done; exit 7`;
    expect((await place.job(['sh', '-c', script]).done).code).toBe(7);
  });
});

describe('--log', () => {
  test('passes each stream on unchanged, and keeps a character that is split over two writes', async () => {
    const script = `printf 'z\\305'; sleep 0.1; printf '\\274\\n'; echo err >&2`;
    const job = place.job(['sh', '-c', script], { flags: ['--log'] });
    expect(await job.done).toMatchObject({ stdout: 'zż\n', stderr: 'err\n' });
    expect((await place.get(`/jobs/${job.name}/output`)).text.split('\n').sort()).toEqual(['', 'err', 'zż']);
  });

  test('a flood passes whole, and its end is kept', async () => {
    const bare = await place.bash('seq 3000000 | cksum').done;
    expect((await place.bash('$S run --quiet --log --name flood -- seq 3000000 | cksum').done).stdout).toBe(
      bare.stdout,
    );
    expect((await place.get('/jobs/flood/output')).text).toMatch(/2999999\n3000000\n$/);
  });

  test('a slow reader gets all of the output before whatever follows the job', async () => {
    const script = `{ $S run --quiet --log -- seq 25000; echo END; } | { sleep 1.5; tail -2; }`;
    expect((await place.bash(script).done).stdout).toBe('25000\nEND\n');
  });

  test('a reader that never reads does not keep a job from being cancelled', async () => {
    const job = place.job(['yes'], { flags: ['--log'] });
    job.child.stdout.pause();
    await expect.poll(async () => (await job.show()).state).toBe('running');
    expect((await place.scansion(['cancel', job.name]).done).stdout).toContain('cancelled');
    await job.exited;
    job.child.stdout.destroy();
  });

  test('output that cannot be written is an error', async () => {
    const { code, stderr } = await place.bash('$S run --quiet --log -- echo hi >/dev/full').done;
    expect([code, stderr]).toEqual([1, expect.stringMatching(/output was lost.*no space/)]);
  });

  test('a reader that leaves still ends the job', async () => {
    const { stdout } = await place.bash('set -o pipefail; $S run --quiet --log -- yes | head -1; echo $?').done;
    expect(stdout).toBe('y\n141\n');
  });

  test('a grandchild that keeps the output open neither holds the job nor loses its output', async () => {
    const script = `(until [ -e go ]; do sleep 0.05; done; echo late) & echo $! >lingerer; echo early`;
    const job = place.job(['sh', '-c', script], { flags: ['--log'] });
    await job.exited;
    expect((await job.show()).state).toBe('succeeded');
    expect(isAlive(Number(place.read('lingerer')))).toBe(true);
    writeFileSync(place.path('go'), '');
    expect((await job.done).stdout).toBe('early\nlate\n');
  });
});
