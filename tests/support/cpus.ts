// To an agent, the browser, the server and the test are all its owner's work. These keep them off a CPU that must be idle.
import { spawn, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { parseCpuList } from '@scansion/protocol';
import { cpusOf, statusOf } from './processes.ts';

const LOAD_SECONDS = 90;

export const allowedCpus = () => parseCpuList(cpusOf('self')) ?? [];

function parentOf(pid: string): string | undefined {
  try {
    return statusOf(pid, 'PPid');
  } catch {
    return undefined;
  }
}

/** Holds this process and all that it has started to these CPUs. What they start later inherits that. */
export function pinOwnProcesses(cpus: number[]): void {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [pid, parentOf(pid)] as const);
  const family = [String(process.pid)];
  for (const member of family) {
    spawnSync('taskset', ['-a', '-c', '-p', cpus.join(','), member]);
    family.push(...parents.filter(([, parent]) => parent === member).map(([pid]) => pid));
  }
}

/** Keeps a CPU busy until the function that it returns is called, or failing that for a minute and a half. */
export function loadCpu(cpu: number): () => void {
  const loop = `const end = Date.now() + ${LOAD_SECONDS * 1000}; while (Date.now() < end);`;
  const child = spawn('taskset', ['-c', String(cpu), process.execPath, '-e', loop], { stdio: 'ignore' });
  return () => void child.kill();
}
