// The program of a benchmark job on one of a batch system's hosts.
import { saveScore } from '@scansion/agent/scores';
import { BENCHMARK_SCRIPT } from '@scansion/client/installation';
import { print } from '@scansion/client/terminal';
import { formatScore } from '@scansion/protocol';

export async function measureThisNode(directory: string, plan: string): Promise<void> {
  const { measureNode } = await import('@scansion/agent');
  for await (const result of measureNode(JSON.parse(plan), BENCHMARK_SCRIPT)) {
    saveScore(directory, result);
    print(`${result.name}: ${formatScore(result)}${result.note ? `. ${result.note}` : ''}`);
    if (result.score === null) process.exitCode = 1;
  }
}
