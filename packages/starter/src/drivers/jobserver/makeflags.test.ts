import fc from 'fast-check';
import { expect, test } from 'vitest';
import { flagsOf, jobserverOf, readJobsOption, withSlotFlags } from './makeflags.ts';

const OURS = ['-j2', '--jobserver-auth=8,9'];

test.each([
  ['', ' -j2 --jobserver-auth=8,9'],
  ['ks -- A=-j4', 'ks -j2 --jobserver-auth=8,9 -- A=-j4'],
  ['-- A=a\\ b', ' -j2 --jobserver-auth=8,9 -- A=a\\ b'],
  ['-j 4 -I a\\ b', ' -I a\\ b -j2 --jobserver-auth=8,9'],
  ['w -j4 --jobserver-auth=fifo:/tmp/a\\ b', 'w -j2 --jobserver-auth=8,9'],
  [' --jobserver-fds=3,4 -j', ' -j2 --jobserver-auth=8,9'],
])('MAKEFLAGS of "%s" become "%s"', (old, now) => {
  expect(withSlotFlags(old, OURS)).toBe(now);
});

test('whatever the caller had, a client finds one jobserver and one count, and the variables are whole', () => {
  const flag = fc.constantFrom(
    '-j',
    '-j8',
    '--jobs=3',
    '-k',
    '--jobserver-auth=3,4',
    '--jobserver-auth=fifo:/f',
    '-Otarget',
  );
  const holds = fc.property(fc.array(flag), fc.string({ minLength: 1 }), (flags, text) => {
    const now = withSlotFlags(`${flags.join(' ')} -- X=${text}`, OURS);
    expect([jobserverOf(now), readJobsOption(flagsOf(now))]).toEqual(['8,9', 2]);
    expect(flagsOf(now).filter((each) => each.includes('jobserver'))).toHaveLength(1);
    expect(now.endsWith(` -- X=${text}`)).toBe(true);
  });
  fc.assert(holds, { seed: 1 });
});

test('an option that names a jobserver is no count', () => {
  expect(readJobsOption(['--jobserver-style=fifo', '--jobserver-auth=3,4'])).toBeUndefined();
  expect([['--jobs', '3'], ['--jobs=3'], ['-kj3']].map(readJobsOption)).toEqual([3, 3, 3]);
});
