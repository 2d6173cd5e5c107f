// The programs of the diagnosis benchmark. Each is sized for some seconds on two cores, and runs in a folder that SETUP fills.

import { cpSync } from 'node:fs';
import type { Rig } from './rig.ts';

const PACKAGES =
  'bc clang default-jdk-headless g++ gfortran googletest imagemagick lammps lbzip2 libomp-dev libopenblas0-pthread ' +
  'libopenmpi-dev ninja-build parallel pbzip2 pigz python3-sklearn sqlite3 stress-ng sysbench xz-utils zstd';

const SETUP = `set -e
awk 'BEGIN { for (i = 0; i < 9e6; i++) printf "w%d%s", rand() ^ 3 * 50000, i % 12 ? " " : "\\n" }' >text
head -c 10M text >part
head -c 5M text >large
mkdir pieces crumbs
split -C 1M text pieces/
head -c 1M text | split -a 4 -l 4 - crumbs/
seq 40000 | sed 's/.*/INSERT INTO t VALUES (&);/' >rows.sql
convert -size 1200x1200 plasma: picture.ppm
cc -O2 -fopenmp loops.c -o loops-gcc -lm
clang -O2 -fopenmp -s loops.c -o loops-llvm -lm
gfortran -O2 -fopenmp -s triangle.f90 -o triangle
cc refuse-sampling.c -o refuse-sampling
javac Cache.java
make -nB -f build.mk | awk '{ print "rule r" NR "\\n  command = " $0 "\\nbuild " $NF ": r" NR }' >build.ninja`;

export const ON_TWO_CORES = `taskset -c "$(awk '/Cpus_allowed_list/ { split($2, a, /[-,]/); print a[1] "," a[1] + 1 }' /proc/self/status)"`;

export async function prepare(rig: Rig): Promise<void> {
  cpSync('bench/corpus', rig.directory, { recursive: true });
  const { code, stderr } = await rig.bash(SETUP).done;
  if (code !== 0) throw new Error(`${stderr}It needs Debian's packages ${PACKAGES}`);
}

export interface Program {
  name: string;
  /** For `bash -c`. */
  script: string;
  /** The top findings that are right. There are none for a healthy program. */
  ids: string[];
  /** The same work without the fault. */
  cure?: string;
}

/** Those whose cure is no setting, but a change to the program or to the order of its work. */
export const NEEDS_CODE =
  /^(sklearn-one|lammps-slab|large-file-last|openmp-serial|python-.*|pool-argument|find-exec|sqlite-commits)$/;

const healthy = (name: string, script: string): Program => ({ name, script, ids: [] });
const faulty = (ids: string, name: string, script: string, cure: string): Program => ({
  name,
  script,
  ids: ids.split(' '),
  cure,
});

const python = (name: string) => `/usr/bin/python3 work.py ${name}`;
const lammps = (ranks: number, { flags = '', filled = 24, cut = '* 1 1', steps = 1000 } = {}) =>
  `sed 's/CUT/${cut}/' melt.lmp >in; mpirun --allow-run-as-root --oversubscribe ${flags} -np ${ranks} ` +
  `lmp -log none -in in -var filled ${filled} -var steps ${steps}`;
const blur = 'convert picture.ppm -gaussian-blur 0x9 null:';
const clean = 'rm -f *.o .ninja_log;';
const squeeze = (files: string) => `printf '%s\\n' ${files} | xargs -P 2 -n 1 xz -T1 -c`;
const sqlite = (before: string, after: string) =>
  `rm -f db; { echo 'CREATE TABLE t (n); ${before}'; head -n 6000 rows.sql; echo '${after}'; } >in; sqlite3 db <in`;

export const CORPUS: Program[] = [
  healthy('xz-threads', 'xz -T0 -2 --block-size=2M -c text'),
  healthy('pigz', 'pigz -9 -c text'),
  healthy('zstd-threads', 'zstd -T0 -15 -B1M -c part'),
  healthy('lbzip2', 'lbzip2 -c text text text'),
  healthy('pbzip2', 'pbzip2 -c text text text'),
  healthy('lammps', lammps(2)),
  healthy('imagemagick', blur),
  healthy('sysbench', 'sysbench cpu --threads=2 --time=6 run'),
  healthy('stress-ng', 'stress-ng --matrix 2 --timeout 6'),
  healthy('openssl', 'openssl speed -multi 2 -seconds 6 -bytes 8192 sha512'),
  healthy('xargs-xz', squeeze('pieces/a[a-p]')),
  healthy('parallel-bc', `seq 30 | parallel -N0 -j 2 'echo "scale=1400; a(1)" | bc -l'`),
  healthy('c++-build', `${clean} make -j2 -f build.mk`),
  healthy('sklearn-jobs', python('forest cured')),
  healthy('numpy-product', python('product')),
  healthy('python-pool', python('pool_even')),
  healthy('java-streams', 'java Cache primes'),
  healthy('openmp-even', 'OMP_SCHEDULE=static ./loops-llvm even 6000'),

  faulty('idle-cores', 'xz-one', 'xz -T1 -2 -c part part part', 'xz -T0 -2 --block-size=2M -c part part part'),
  faulty('idle-cores', 'gzip', 'gzip -9 -c part part', 'pigz -9 -c part part'),
  faulty('idle-cores', 'bzip2', 'bzip2 -c text part', 'lbzip2 -c text part'),
  faulty('idle-cores', 'sklearn-one', python('forest'), python('forest cured')),
  faulty('idle-cores', 'lammps-one', lammps(1, { flags: '--bind-to none', steps: 600 }), lammps(2, { steps: 600 })),
  faulty('idle-cores', 'imagemagick-one', `MAGICK_THREAD_LIMIT=1 ${blur}`, blur),
  faulty('idle-cores too-few-workers', 'ninja-one', `${clean} ninja -j1`, `${clean} ninja -j2`),
  faulty('too-few-workers', 'xargs-one', squeeze('pieces/a[a-i]').replace('-P 2', '-P 1'), squeeze('pieces/a[a-i]')),
  faulty('slow-stage', 'cat-gzip', 'cat part part | gzip -9 | wc -c', 'cat part part | pigz -9 | wc -c'),
  faulty(
    'cpu-starved',
    'lammps-four',
    lammps(4, { flags: '--mca mpi_yield_when_idle 0', steps: 150 }),
    lammps(2, { steps: 150 }),
  ),
  faulty('cpu-starved', 'blas-in-pool', python('pool_blas'), `OPENBLAS_NUM_THREADS=1 ${python('pool_blas')}`),
  faulty(
    'cpu-starved',
    'openmp-twice',
    'for n in 1 2; do OMP_SCHEDULE=static ./loops-gcc even 1200 & done; wait',
    'for n in 1 2; do OMP_NUM_THREADS=1 OMP_SCHEDULE=static ./loops-gcc even 1200 & done; wait',
  ),
  faulty(
    'load-imbalance',
    'lammps-slab',
    lammps(2, { filled: 12, steps: 1200 }),
    lammps(2, { filled: 12, steps: 1200, cut: '1 * 1' }),
  ),
  faulty(
    'load-imbalance',
    'openmp-uneven',
    'OMP_SCHEDULE=static ./loops-llvm uneven 4000',
    'OMP_SCHEDULE=dynamic ./loops-llvm uneven 4000',
  ),
  faulty('load-imbalance', 'fortran-triangle', 'OMP_SCHEDULE=static ./triangle', 'OMP_SCHEDULE=static,1 ./triangle'),
  faulty('load-imbalance', 'large-file-last', squeeze('pieces/a[a-l] large'), squeeze('large pieces/a[a-l]')),
  faulty(
    'serial-section',
    'openmp-serial',
    'OMP_SCHEDULE=static ./loops-gcc serial 6000',
    'OMP_SCHEDULE=static ./loops-gcc serial-cured 6000',
  ),
  faulty(
    'sync-waiting',
    'openmp-short',
    'OMP_SCHEDULE=static ./loops-gcc short 6000000',
    'OMP_NUM_THREADS=1 OMP_SCHEDULE=static ./loops-gcc short 6000000',
  ),
  faulty('sync-waiting', 'python-threads', python('threads'), python('threads cured')),
  faulty('master-bound', 'pool-argument', python('pool_argument'), python('pool_argument cured')),
  faulty(
    'start-bound',
    'xargs-md5sum',
    'ls crumbs/* crumbs/* | xargs -P 2 -n 1 md5sum',
    'ls crumbs/* crumbs/* | xargs -P 2 -n 500 md5sum',
  ),
  faulty(
    'start-bound',
    'find-exec',
    'find crumbs -type f -exec grep -c w1 {} ";"',
    'find crumbs -type f -exec grep -c w1 {} +',
  ),
  faulty(
    'start-bound',
    'python-each',
    'ls crumbs/aa[a-l]* | xargs -P 2 -n 1 /usr/bin/python3 -m json.tool --help',
    'ls crumbs/aa[a-l]* | xargs -P 2 -n 400 /usr/bin/python3 -m json.tool --help',
  ),
  faulty('gc-bound', 'java-heap', 'java -Xmx132m Cache', 'java -Xmx3g -Xmn2g Cache'),
  faulty(
    'gc-bound',
    'node-heap',
    'node --max-old-space-size=150 cache.cjs',
    'node --max-semi-space-size=512 --min-semi-space-size=512 cache.cjs',
  ),
  faulty('gc-bound', 'python-records', python('records'), python('records cured')),
  faulty(
    'kernel-bound',
    'numpy-temporaries',
    `NUMPY_MADVISE_HUGEPAGE=0 ${python('temporaries')}`,
    python('temporaries cured'),
  ),
  faulty(
    'small-io',
    'sed-unbuffered',
    'head -c 10M text >in; sed -u s/w/x/ <in',
    'head -c 10M text >in; sed s/w/x/ <in',
  ),
  faulty('io-blocking small-io', 'sqlite-commits', sqlite('', ''), sqlite('BEGIN;', 'COMMIT;')),
];
