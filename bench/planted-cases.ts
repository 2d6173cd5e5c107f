// Small programs, each with one planted cause or with none. They run in a folder that `plant` has filled.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { copyFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

export interface Case {
  name: string;
  /** For `sh -c`. */
  script: string;
  /** The top finding's id, and a name that its focus must hold. `cpu-bound` means that there is no fault. */
  id: string;
  focus: string;
  /** Busy processes to run beside the job. */
  rivals?: number;
  /** Values to write into a cgroup of the job's own. */
  limit?: { controller: 'cpu' | 'memory'; v1: [string, number]; v2: [string, number] };
}

export function plant(directory: string): void {
  for (const name of ['job.py', 'job.js']) copyFileSync(join('bench/planted', name), join(directory, name));
  writeFileSync(join(directory, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(directory, 'text'), randomBytes(1_000_000).toString('hex'));
  writeFileSync(join(directory, 'table'), Buffer.alloc(128 << 20, 1), { flush: true });
  execFileSync('cc', ['-O1', '-g', '-pthread', '-o', join(directory, 'threads'), 'bench/planted/threads.c']);
  execFileSync('mpicc', ['-O2', '-o', join(directory, 'heat'), 'examples/heat.c']);
}

const cores = availableParallelism();
const MPIRUN = 'mpirun --allow-run-as-root --oversubscribe -np 2';
const HEAT = './heat --seconds 60';
const NOISE = 'head -c 100G /dev/urandom';

const planted = (id: string, name: string, script: string, focus: string, more: Partial<Case> = {}): Case => ({
  name,
  script,
  id,
  focus,
  ...more,
});
const sound = (name: string, script: string, focus: string) => planted('cpu-bound', name, script, focus);

export const CASES: Case[] = [
  sound('checksum', 'sha256sum /dev/zero', 'sha256sum'),
  sound('compress', 'xz -T1 </dev/urandom >/dev/null', 'xz'),
  sound('c-threads', `./threads compute ${cores}`, 'threads'),
  sound('node-compute', 'node job.js compute', 'node'),
  sound('python-compute', 'python3 job.py compute', 'python3'),
  sound('mpi-even', `${MPIRUN} ${HEAT} --size 512`, 'heat'),
  sound('full-farm', `yes text | xargs -P ${cores} -n 1 xz -T1 -c >/dev/null`, 'xz'),

  planted('slow-stage', 'slow-middle', `${NOISE} | base64 | xz -T1 | wc -c`, 'xz'),
  planted('slow-stage', 'slow-last', 'seq 1e12 | cut -c 2- | gzip -9 >/dev/null', 'gzip'),
  planted('slow-stage', 'slow-first', 'shuf -r -i 1-1000000 | cat | wc -l', 'shuf'),
  planted('slow-stage', 'slow-python', `${NOISE} | base64 | python3 job.py words | wc -l`, 'python3'),

  planted('sync-waiting', 'c-mutex', './threads mutex 4', 'threads'),
  planted('sync-waiting', 'c-barrier', './threads barrier 2', 'threads'),
  planted('sync-waiting', 'python-gil', 'python3 job.py gil', 'python3'),
  planted('sync-waiting', 'file-lock', 'for n in 1 2 3; do flock lock sha1sum /dev/zero & done; wait', 'flock'),
  planted('sync-waiting', 'mpi-chatter', `${MPIRUN} ${HEAT} --size 8`, 'MPI_'),
  planted('load-imbalance', 'mpi-skew', `${MPIRUN} ${HEAT} --skew 3`, 'rank-1'),

  planted('io-blocking', 'c-fsync', './threads fsync 1', 'threads'),
  planted('io-blocking', 'dd-direct', 'dd if=/dev/zero of=blocks bs=16k count=60000 oflag=direct,dsync', 'dd'),
  planted('io-blocking', 'python-commits', 'python3 job.py commits', 'python3'),
  planted('io-blocking', 'node-fetch', 'node job.js fetch', 'node'),

  planted('small-io', 'dd-bytes', 'dd if=/dev/zero of=/dev/null bs=1', 'dd'),
  planted('small-io', 'node-log', 'node job.js log', 'node'),
  planted('small-io', 'python-unbuffered', 'python3 job.py unbuffered', 'python3'),

  planted('cpu-starved', 'too-many-threads', `./threads compute ${4 * cores}`, 'threads'),
  planted('cpu-starved', 'other-load', 'sha256sum /dev/zero', 'sha256sum', { rivals: 2 * cores }),
  planted('cpu-starved', 'quota', 'python3 job.py compute', 'python3', {
    limit: { controller: 'cpu', v1: ['cpu.cfs_quota_us', 30_000], v2: ['cpu.max', 30_000] },
  }),
  planted('pinned-overlap', 'c-pinned', 'taskset -c 0 ./threads compute 4', 'threads'),
  planted('pinned-overlap', 'mpi-pinned', `${MPIRUN} --bind-to none taskset -c 0 ${HEAT} --size 1024`, 'heat'),

  planted('memory-pressure', 'thrash', './threads thrash 1', 'threads', {
    limit: { controller: 'memory', v1: ['memory.limit_in_bytes', 32 << 20], v2: ['memory.max', 32 << 20] },
  }),
];
