import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

export interface Workload {
  name: string;
  /** The fixed settings to sweep. The first is the bad start. */
  settings: number[];
  /** What follows `scansion run`. The workload changes after `shiftSeconds`, if it is one that does. */
  command(setting: number, shiftSeconds: number): (string | number)[];
  shifts?: boolean;
}

export function makeWorkloads(directory: string): Workload[] {
  const cores = availableParallelism();
  const [text, list, makefile] = [join(directory, 'text'), join(directory, 'list'), join(directory, 'Makefile')];
  writeFileSync(
    text,
    randomBytes(120_000).map((byte) => 'ACGT'.charCodeAt(byte % 4)),
  );
  writeFileSync(list, `${text}\n`.repeat(500 * cores));
  const targets = Array.from({ length: 2000 * cores }, (_, index) => `t${index}`);
  writeFileSync(makefile, `all: ${targets.join(' ')}\nt%:\n\t@sleep 0.25\n`);
  const node = ['--', process.execPath];
  const gzip = ['sh', '-c', 'exec gzip -9 <"$0" >/dev/null'];
  return [
    {
      name: 'xargs-cpu',
      settings: [1, cores, 2 * cores],
      command: (n) => ['--max', `workers=${8 * cores}`, '--', 'xargs', '-a', list, '-P', n, '-n', 1, ...gzip],
    },
    {
      name: 'make-waiting',
      settings: [1, 4 * cores, 8 * cores],
      command: (n) => ['--jobserver', n, '--', 'make', '-r', '-f', makefile],
    },
    {
      name: 'crawler',
      settings: [2, 8, 16, 32],
      command: (n) => [...node, 'examples/crawler.mjs', '--pages', 100_000, '--workers', n],
    },
    { name: 'tiny-tasks', settings: [1, 256, 0], command: (n) => [...node, 'bench/tuning-job.js', 'tiny', n] },
    {
      name: 'pipeline',
      settings: [1, cores, cores + 1],
      command: (n) => [...node, 'examples/archive.mjs', '--blocks', 100_000, '--replicas', n],
    },
    {
      name: 'shifting',
      settings: [4, 12, 24, 48],
      command: (n, shiftSeconds) => [...node, 'bench/tuning-job.js', 'shifting', n, shiftSeconds],
      shifts: true,
    },
  ];
}
