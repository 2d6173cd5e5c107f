// The scores of a node that has no agent: a folder with a file for each benchmark, so that two jobs lose nothing.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Benchmark, BenchmarkResult } from '@scansion/protocol/schemas';
import { loadJson, saveJson } from '../durable.ts';

/** What one job measures. */
export interface NodePlan {
  micro: string[];
  applications: Benchmark[];
}

export function saveScore(directory: string, result: BenchmarkResult): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  saveJson(join(directory, `${result.name}.json`), result);
}

export function loadScores(directory: string): BenchmarkResult[] {
  const names = readdirSync(directory).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => loadJson<BenchmarkResult>(join(directory, name)) ?? []);
}
