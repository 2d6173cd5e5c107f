// What the server can see and do of a job on its own machine, when the job's starter says nothing.
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { hasVariable, readBootId, readIfAlive, readStat, type Stat, signalProcess } from '@scansion/procfs';
import type { JobIdentity } from '@scansion/protocol';

const TERM_GRACE_MS = 5000;
const LOOK_MS = 50;

export function starterState({ process: own }: JobIdentity): 'elsewhere' | 'gone' | 'stopped' | 'running' {
  if (!own?.boot || own.boot !== readBootId()) return 'elsewhere';
  const stat = readIfAlive(own);
  if (!stat) return 'gone';
  return stat.state === 'T' ? 'stopped' : 'running';
}

/** Those that began with the job's id in their environment, and all that descend from them. Never the server. */
function processesOf(job: string): Stat[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid)
    .flatMap((name) => readStat(Number(name)) ?? []);
  const found = new Set(all.filter(({ pid }) => hasVariable(pid, `SCANSION_JOB=${job}`)));
  for (const parent of found) for (const stat of all) if (stat.parentPid === parent.pid) found.add(stat);
  return [...found];
}

/** Ends what a killed starter left running, as the starter would have. Says whether it found any, and ended all. */
export async function endLeftovers(job: string): Promise<boolean> {
  const first = processesOf(job);
  if (first.length === 0) return false;
  for (const stat of first) for (const signal of ['SIGTERM', 'SIGCONT'] as const) signalProcess(stat, signal);
  for (let waitedMs = 0; waitedMs < TERM_GRACE_MS && first.some(readIfAlive); waitedMs += LOOK_MS) await delay(LOOK_MS);
  const left = [...first, ...processesOf(job)].filter(readIfAlive);
  return left.map((stat) => signalProcess(stat, 'SIGKILL') || !readIfAlive(stat)).every(Boolean);
}
