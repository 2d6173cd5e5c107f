// A machine of two cards, made of the stand-ins in packages/gpu/test.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './paths.ts';
import { need, skipForLack } from './programs.ts';

const SOURCES = join(ROOT, 'packages/gpu/test');

/** Each call gives cards of their own. Whatever is to see them needs `env`. */
export function standInGpus(test, place, ...faults) {
  const headers = process.env.SCANSION_TEST_NVML_HEADERS ?? '';
  if (!existsSync(join(headers, 'nvml.h')))
    skipForLack(
      test,
      'nvml.h is missing: install cuda-nvml-dev from conda-forge, and set SCANSION_TEST_NVML_HEADERS to its folder',
    );
  need(test, 'cc', 'gcc');
  need(test, 'python3');
  const [libraries, folder] = [place.path('gpu-libraries'), place.path(place.newName())];
  if (!existsSync(libraries)) {
    mkdirSync(libraries);
    for (const [source, name] of Object.entries({ 'nvml.c': 'libnvidia-ml.so.1', 'cuda.c': 'libcuda.so.1' }))
      execFileSync('cc', [
        '-O1',
        '-shared',
        '-fPIC',
        '-I',
        headers,
        '-o',
        join(libraries, name),
        join(SOURCES, source),
      ]);
  }
  mkdirSync(folder);
  const set = (name) => writeFileSync(join(folder, name), '');
  faults.forEach(set);
  return {
    env: { LD_LIBRARY_PATH: libraries, STAND_IN: folder },
    set,
    clear: (name) => rmSync(join(folder, name)),
    /** It runs until `set('end')`. */
    train: (options = '') => [
      'python3',
      join(SOURCES, 'train.py'),
      '--until',
      join(folder, 'end'),
      ...options.split(' ').filter(Boolean),
    ],
  };
}
