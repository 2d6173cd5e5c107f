// Slurm's nodes and partitions, the hidden ones too.

import { existsSync } from 'node:fs';
import { type Reserved, readNodes, readPartitions, readReservations } from '@scansion/pool/slurm';
import type { SlurmCluster } from '@scansion/protocol';
import { Reading } from '../batch/reading.ts';
import { askSlurm, SlurmRefusal } from './client.ts';

const CONFIGURATIONS = ['/etc/slurm/slurm.conf', '/run/slurm/conf/slurm.conf'];

const show = (what: string, ...flags: string[]) =>
  askSlurm('scontrol', ['--oneliner', ...flags, 'show', what]).catch((error) => {
    // A cluster may keep these private, and take jobs all the same.
    if (error instanceof SlurmRefusal && error.failure.isPrivate) return '';
    throw error;
  });

/** `names` is the value of `--reservation`. Undefined if Slurm shows no nodes for it. */
export async function readReserved(names: string): Promise<Reserved | undefined> {
  const found = readReservations(await show('reservations'), names.split(',')).filter(({ nodes }) => nodes);
  if (found.length === 0) return undefined;
  const hosts = await askSlurm('scontrol', ['show', 'hostnames', found.map(({ nodes }) => nodes).join()]);
  return { nodes: hosts.trim().split('\n'), partition: found.length === 1 ? found[0]?.partition : undefined };
}

export function makeReading(): Reading<SlurmCluster> {
  const isInUse = Boolean(process.env.SLURM_CONF || process.env.SLURM_CONF_SERVER) || CONFIGURATIONS.some(existsSync);
  return new Reading<SlurmCluster>({ nodes: [], partitions: [], heardAt: null, problem: null }, isInUse, async () => ({
    nodes: readNodes(await show('nodes', '--all', '--details')),
    partitions: readPartitions(await show('partitions', '--all'), await show('partitions')),
  }));
}
