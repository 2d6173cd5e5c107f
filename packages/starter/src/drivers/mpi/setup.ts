// Gives an MPI job the probe. Any other job keeps its environment, and loads none of the code for it.
import { basename } from 'node:path';
import type { Inheritance } from '../../process/inheritance.ts';
import { findLauncher, RANK_VARIABLES, startsRanks } from './launchers.ts';

export interface MpiRequest {
  argv: string[];
  inheritance: Inheritance;
  /** The job's private directory. */
  directory: string;
  /** Where the probe's source is installed, and where its builds are kept. */
  sourceDirectory: string;
  cacheDirectory: string;
}

export interface MpiSetup {
  directory: string;
  probe?: { compiler: string; countersDirectory: string };
  /** Why there is no probe, and what to do. It ends a sentence, which is shown only if ranks turn up. */
  withoutProbe?: string;
}

export async function prepareMpi(request: MpiRequest): Promise<MpiSetup> {
  const { argv, directory } = request;
  const wish = process.env.SCANSION_MPI;
  if (wish === '0') return { directory, withoutProbe: 'SCANSION_MPI is 0. Unset it to load the probe.' };
  const launcher = findLauncher(argv);
  const isRank = RANK_VARIABLES.some((name) => process.env[name]);
  if (!launcher && !isRank && wish !== '1' && !startsRanks(basename(argv[0] ?? ''))) {
    const withoutProbe =
      'the command does not show that it starts MPI, so the probe was not loaded. Run it as: SCANSION_MPI=1 scansion run -- COMMAND';
    return { directory, withoutProbe };
  }
  const { preloadProbe } = await import('./preload.ts');
  return preloadProbe(request, launcher ?? (isRank ? undefined : 'mpirun'));
}
