// What travels between the agent and the process that runs one benchmark for it.
import { resolve } from 'node:path';
import type { Benchmark, BenchmarkResult } from '@scansion/protocol/schemas';
import { expandHome } from '../job-files.ts';

const APPLICATION_LIMIT_SECONDS = 300;

export type Task =
  | { kind: 'float' | 'integer' | 'memory' }
  | { kind: 'disk'; directory: string }
  /** The agent measures the link itself, while the runner holds the machine's turn. */
  | { kind: 'link' }
  | { kind: 'application'; command: string[]; directory: string; limitSeconds: number };

export type Outcome = Pick<BenchmarkResult, 'score' | 'note'>;

/** The runner says when its turn has come, and then what it found. */
export type RunnerMessage = 'turn' | Outcome;

export function applicationTask({ command, directory }: Pick<Benchmark, 'command' | 'directory'>): Task {
  const place = resolve(expandHome('~'), directory ?? '.');
  return { kind: 'application', command, directory: place, limitSeconds: APPLICATION_LIMIT_SECONDS };
}
