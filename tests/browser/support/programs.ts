import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestInfo } from '@playwright/test';

export function findProgram(name: string, alsoIn: string[] = []): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .concat(alsoIn)
    .map((directory) => join(directory, name))
    .find(existsSync);
}

/** Skips the test for want of a program. In CI it fails instead, so that nothing goes untested unnoticed. */
export function requireProgram(testInfo: TestInfo, found: boolean, advice: string): void {
  if (found) return;
  if (process.env.CI) throw new Error(advice);
  console.warn(`Skipped "${testInfo.title}": ${advice}`);
  testInfo.skip(true, advice);
}
