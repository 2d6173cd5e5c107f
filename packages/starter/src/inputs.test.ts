import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { describeInputs } from './inputs.ts';

const directory = mkdtempSync(join(tmpdir(), 'scansion-inputs-'));
afterAll(() => rmSync(directory, { recursive: true }));
const write = (name: string, text: string, mode = 0o644) => writeFileSync(join(directory, name), text, { mode });
const inputsOf = (...argv: string[]) => describeInputs(argv, directory);
write('a.dat', 'x'.repeat(100));
write('b c.dat', 'x'.repeat(20));
write('out', 'x'.repeat(3));

test('it sums the files that words, options and a line of shell name, each once', () => {
  expect(inputsOf('sort', 'a.dat', '--in=b c.dat', 'a.dat', 'missing', '.')?.bytes).toBe(120);
  expect(inputsOf('bash', '-e', '-c', `sort <a.dat|join - 'b c.dat' >out`)?.bytes).toBe(120);
  expect(inputsOf('sleep', '1')).toBeUndefined();
});

test("the last run's output is no input", () => {
  for (const words of [['-o', 'out'], ['--output=out'], ['of=out'], ['--log-file', 'out']]) {
    expect(inputsOf('sort', 'a.dat', ...words)).toEqual(inputsOf('sort', 'a.dat'));
  }
});

test('the fingerprint follows the content, and not the time of change', () => {
  write('settings', 'n=100');
  const before = inputsOf('sim', 'settings');
  utimesSync(join(directory, 'settings'), 1, 1);
  expect(inputsOf('sim', 'settings')).toEqual(before);
  write('settings', 'n=900');
  expect(inputsOf('sim', 'settings')).not.toEqual(before);
});

test('the program is in the fingerprint, and not in the size', () => {
  write('sim', 'one', 0o755);
  write('sim.py', 'one');
  const before = inputsOf('./sim', 'a.dat');
  expect([before, inputsOf('python3', 'sim.py', 'a.dat'), inputsOf('nice', './sim', 'a.dat')]).toMatchObject(
    Array(3).fill({ bytes: 100 }),
  );
  write('sim', 'two');
  expect(inputsOf('./sim', 'a.dat')).not.toEqual(before);
});

test('pipes, devices, loops and words that are no path are passed over', () => {
  execFileSync('mkfifo', [join(directory, 'pipe')]);
  symlinkSync('loop', join(directory, 'loop'));
  expect(
    inputsOf('cat', 'pipe', 'loop', '/dev/stdin', '/proc/self/stat', 'a\0b', 'x'.repeat(9999), ''),
  ).toBeUndefined();
});

test('a huge file is not read, and a wide glob is estimated', () => {
  write('huge', '');
  truncateSync(join(directory, 'huge'), 2 ** 36);
  expect(inputsOf('xz', 'huge')?.bytes).toBe(2 ** 36);
  const names = Array.from({ length: 1000 }, (_, at) => `part${at}`);
  for (const name of names) write(name, '0123456789');
  expect(inputsOf('xz', ...names)?.bytes).toBeCloseTo(10_000, -2);
});
