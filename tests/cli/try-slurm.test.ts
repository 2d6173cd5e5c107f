import { cpSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { isAlive } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();

const INSIDE = `
  echo "conf $SLURM_CONF"
  srun -N 2 sh -c 'echo "ran on $SLURMD_NODENAME as $(id -u)"'
  sbatch -Q -o /dev/null --wrap 'echo $$ > sleeper; exec sleep 100'
  until [ -s sleeper ]; do sleep 0.1; done
  for file in sleeper "\${SLURM_CONF%/*}"/*.pid; do echo "pid $(cat $file)"; done
  for port in $(grep -o 'Port=[0-9]*' "$SLURM_CONF" | cut -d= -f2); do
    cat /proc/net/tcp* | awk -v port=$(printf :%04X $port) '$4 == "0A" && index($2, port) { print "listens " $2 }'
  done
  exit 7`;

test('a plain user gets two nodes on loopback, and nothing is left of them', async (context) => {
  process.env.PATH += ':/usr/sbin';
  for (const program of ['slurmctld', 'slurmd']) need(context, program);
  // It runs a server too, which the plain user's copy of the command lacks the libraries for.
  for (const path of ['node_modules/@duckdb', 'node_modules/detect-libc'])
    cpSync(join(ROOT, path), place.path(path), { recursive: true });
  const { code, stdout, stderr } = await place.asPlainUser('"$S" try-slurm -- bash -c "$INSIDE"', { INSIDE }).done;
  const all = (word) => [...stdout.matchAll(new RegExp(`^${word} (.*)`, 'gm'))].map(([, rest]) => rest);
  expect(code, stderr).toBe(7);
  const uid = process.getuid() || 65534;
  expect(all('ran on').sort()).toEqual([`node1 as ${uid}`, `node2 as ${uid}`]);
  expect(all('listens').map((address) => address.split(':')[0])).toEqual(Array(3).fill('0100007F'));
  expect(all('pid')).toHaveLength(5);
  expect(all('pid').filter(isAlive)).toEqual([]);
  expect(existsSync(dirname(all('conf')[0]))).toBe(false);
});
