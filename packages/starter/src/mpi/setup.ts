import type { Inheritance } from '../process/inheritance.ts';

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
}

export async function prepareMpi({ directory }: MpiRequest): Promise<MpiSetup> {
  return { directory };
}
