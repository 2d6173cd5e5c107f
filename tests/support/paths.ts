import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The checkout. The benchmarks' bundle lies two folders below it too. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const COMMAND = join(ROOT, 'dist/scansion.js');

export const makeScratch = () => mkdtempSync(join(tmpdir(), 'scansion-test-'));
/** A process that is ending may still write there. */
export const removeScratch = (directory: string) => rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
