// The system programs that tests need.
import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** Vitest's context of a test, or Playwright's `TestInfo`. */
interface Skippable {
  skip(condition: boolean, reason: string): void;
}

/** Debian keeps daemons such as nginx and slurmd off a plain user's PATH, so their folder is searched too. */
export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => resolve(folder, name)).find(existsSync);
}

/** Skips the test for want of something to install. Under CI it fails instead, so that nothing goes untested unnoticed. */
export function skipForLack(test: Skippable, advice: string): void {
  if (process.env.CI) throw new Error(advice);
  // Playwright's list gives no reason for a skip.
  console.warn(`Skipped: ${advice}`);
  test.skip(true, advice);
}

export function need(test: Skippable, program: string, debianPackage = program): void {
  if (!findProgram(program)) skipForLack(test, `${program} is missing: install the package ${debianPackage}`);
}

const SLURM_PACKAGES = { munged: 'munge', slurmctld: 'slurmctld', slurmd: 'slurmd', sbatch: 'slurm-client' };

export const hasSlurm = () => Object.keys(SLURM_PACKAGES).every(findProgram);

export function needSlurm(test: Skippable): void {
  for (const [program, debianPackage] of Object.entries(SLURM_PACKAGES)) need(test, program, debianPackage);
}
