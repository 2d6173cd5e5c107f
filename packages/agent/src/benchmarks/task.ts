// What travels between the agent and the process that runs one benchmark for it.
import type { BenchmarkResult } from '@scansion/protocol/schemas';

export type Task =
  | { kind: 'float' | 'integer' | 'memory' }
  | { kind: 'disk'; directory: string }
  /** The agent measures the link itself, while the runner holds the machine's turn. */
  | { kind: 'link' }
  | { kind: 'application'; command: string[]; directory: string; limitSeconds: number };

export type Outcome = Pick<BenchmarkResult, 'score' | 'note'>;

/** The runner says when its turn has come, and then what it found. */
export type RunnerMessage = 'turn' | Outcome;
