// The demo's jobs, and the files that they need.
import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXAMPLES_DIRECTORY } from '@scansion/client/installation';
import type { DemoJob } from './environment.ts';
import { WORK_DIRECTORY } from './names.ts';

/** At 2 workers until the countdown ends, the crawl then has about 15 s left. Its pace does not depend on the CPU. */
const PAGES = 3600;
/** gzip -9 labours over four-letter text, so small files make tasks of about half a second. */
const READS = { files: 24, bytes: 400_000, passes: 25 };

interface Recipe {
  name: string;
  command: string[];
  auto: boolean;
  /** More flags for `run`. */
  runFlags?: string[];
}

/** Job models know a program by its path. Under the link's, the demo's runs and the user's never count as alike. */
function example(file: string, interpreter = process.execPath): string[] {
  rmSync(join(WORK_DIRECTORY, file), { force: true });
  symlinkSync(join(EXAMPLES_DIRECTORY, file), join(WORK_DIRECTORY, file));
  return [interpreter, file];
}

function compressReads(): string[] {
  const names = Array.from({ length: READS.files }, (_, index) => `reads-${index + 1}.txt`);
  for (const name of names) {
    const bases = randomBytes(READS.bytes).map((byte) => 'ACGT'.charCodeAt(byte % 4));
    writeFileSync(join(WORK_DIRECTORY, name), bases);
  }
  writeFileSync(join(WORK_DIRECTORY, 'files.txt'), `${names.join('\n')}\n`.repeat(READS.passes));
  // A plain `gzip` would teach the model of the user's own.
  writeFileSync(join(WORK_DIRECTORY, 'compress.sh'), 'exec gzip -9 -kf "$1"\n');
  return ['xargs', '-a', 'files.txt', '-P', '1', '-n', '1', 'sh', 'compress.sh'];
}

const RECIPES: Record<DemoJob['kind'], () => Recipe> = {
  crawler: () => ({ name: 'demo-crawl', command: [...example('crawler.mjs'), '--pages', String(PAGES)], auto: false }),
  archive: () => ({ name: 'demo-archive', command: [...example('archive.mjs'), '--blocks', '4000'], auto: true }),
  fetch: () => ({
    name: 'demo-fetch',
    command: example('fetch.py', 'python3'),
    auto: true,
    runFlags: ['--tunable', '--max', 'workers=16'],
  }),
  compress: () => ({ name: 'demo-gzip', command: compressReads(), auto: false }),
};

export function prepare({ kind, flags = [] }: DemoJob): Recipe {
  mkdirSync(WORK_DIRECTORY, { recursive: true });
  const recipe = RECIPES[kind]();
  return { ...recipe, command: [...recipe.command, ...flags] };
}
