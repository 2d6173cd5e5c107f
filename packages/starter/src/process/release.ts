// Frees a process of the limits that it inherited, each as far as this user may. Numbers are those of 64-bit Linux.
import { readFileSync, writeFileSync } from 'node:fs';
import { setPriority } from 'node:os';
import { attempt } from '@scansion/procfs';
import { maskOf } from './cpu-mask.ts';
import { bind, setAffinity } from './libc.ts';

const UNLIMITED = 2n ** 64n - 1n;
/** The least that each limit is raised to, by its number. The others restrict nothing that a server does. */
const LIMITS = new Map([
  [0 /* CPU */, UNLIMITED],
  [1 /* FSIZE */, UNLIMITED],
  [2 /* DATA */, UNLIMITED],
  // Each thread reserves this much, and with no limit gets less.
  [3 /* STACK */, 8n << 20n],
  [5 /* RSS */, UNLIMITED],
  [6 /* NPROC */, UNLIMITED],
  [7 /* NOFILE */, 1n << 19n],
  [9 /* AS */, UNLIMITED],
]);
const SCHED_OTHER = 0;
const SYS_IOPRIO_SET: Partial<Record<NodeJS.Architecture, number>> = { x64: 251, arm64: 30 };
const [IOPRIO_WHO_PROCESS, IOPRIO_NONE] = [1, 0];

const prlimit = bind('int prlimit(int, int, void *, void *)');
const schedSetScheduler = bind('int sched_setscheduler(int, int, void *)');
const syscall = bind('long syscall(long, long, long, long)');

function raiseLimit(pid: number, resource: number, least: bigint): void {
  const limit = new BigUint64Array(2);
  if (prlimit(pid, resource, null, limit) !== 0) return;
  const [soft = 0n, hard = 0n] = limit;
  if (soft >= least) return;
  // Raising a hard limit takes a privilege.
  if (prlimit(pid, resource, BigUint64Array.of(least, hard > least ? hard : least), null) === 0) return;
  prlimit(pid, resource, BigUint64Array.of(hard, hard), null);
}

/** For a child with one thread, that has yet to run its program. Its cgroup still bounds it. */
export function releaseProcess(pid: number): void {
  for (const [resource, least] of LIMITS) raiseLimit(pid, resource, least);
  setAffinity(pid, maskOf([]).fill(0xff));
  attempt(() => setPriority(pid, 0));
  schedSetScheduler(pid, SCHED_OTHER, Int32Array.of(0));
  const ioprioSet = SYS_IOPRIO_SET[process.arch];
  if (ioprioSet) syscall(ioprioSet, IOPRIO_WHO_PROCESS, pid, IOPRIO_NONE);
  const oomScore = `/proc/${pid}/oom_score_adj`;
  attempt(() => Number(readFileSync(oomScore, 'latin1')) > 0 && writeFileSync(oomScore, '0'));
}
