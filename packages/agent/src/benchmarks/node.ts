// Runs benchmarks inside a job that a scheduler has given a node. The allocation is its own, so no load is judged.
import { tmpdir } from 'node:os';
import { LIMITS } from '@scansion/protocol';
import type { BenchmarkResult } from '@scansion/protocol/schemas';
import type { NodePlan } from './scores.ts';
import { applicationTask, type Task } from './task.ts';
import { startRunner } from './trial.ts';

export async function* measureNode({ micro, applications }: NodePlan, script: string): AsyncGenerator<BenchmarkResult> {
  const tasks = [
    ...micro.map((name) => ({ name, task: { kind: name, directory: tmpdir() } as Task })),
    ...applications.map((benchmark) => ({ name: benchmark.name, task: applicationTask(benchmark) })),
  ];
  for (const { name, task } of tasks) {
    const runner = startRunner(script, task, new AbortController().signal);
    const { score, note } = await runner.outcome;
    runner.end();
    await runner.gone;
    const level = task.kind === 'application' ? 'application' : 'micro';
    yield { name, level, round: Date.now(), score, note: note?.slice(0, LIMITS.textLength) ?? null };
  }
}
