// From `scansion submit` to the job's first instruction, on a real agent.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Host } from '@scansion/protocol';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { median } from './statistics.ts';

const ROUNDS = 10;
const SETTLE_SECONDS = 60;

async function untilIdle(rig: Rig): Promise<void> {
  for (let waited = 0; waited < SETTLE_SECONDS; waited += 0.25) {
    const [host] = (await rig.get<{ hosts: Host[] }>('/hosts')).hosts;
    if (host?.state === 'idle' && host.benchmarks.results.length > 0 && host.benchmarks.due.length === 0) return;
    await delay(250);
  }
  throw new Error('The agent did not find this machine idle. Stop its other work.');
}

export function measureStarts() {
  return withServer(async (rig) => {
    const agent = spawn(process.execPath, [...SCANSION.slice(1), 'agent'], { env: rig.env, stdio: 'ignore' });
    const stamp = join(rig.directory, 'stamp');
    const job = ['--', 'sh', '-c', 'date +%s%3N >"$0"', stamp];
    const secondsToStart = async (command: string) => {
      await untilIdle(rig);
      const atMs = Date.now();
      const { stdout } = await rig.run([...SCANSION, command, ...job]);
      if (command === 'submit') await rig.run([...SCANSION, 'wait', stdout.trim()]);
      return (Number(readFileSync(stamp, 'utf8')) - atMs) / 1000;
    };
    try {
      const [submitted, run] = [[] as number[], [] as number[]];
      for (let round = 0; round < ROUNDS; round++) {
        submitted.push(await secondsToStart('submit'));
        run.push(await secondsToStart('run'));
      }
      return { medianSeconds: median(submitted), longestSeconds: Math.max(...submitted), runSeconds: median(run) };
    } finally {
      agent.kill();
      await once(agent, 'exit');
    }
  });
}
