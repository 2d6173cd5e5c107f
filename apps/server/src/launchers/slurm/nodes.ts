// Slurm's nodes and partitions, the hidden ones too. They are read only when somebody wants them, and one reading serves all for a while.
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { type Reserved, readNodes, readPartitions, readReservations } from '@scansion/pool/slurm';
import { messageOf, Refusal, type SlurmCluster } from '@scansion/protocol';
import { askSlurm, SlurmRefusal } from './client.ts';

export const NODES_FRESH_MS = 10_000;
/** After news of one of our jobs, which changes what is allocated. */
const SOONEST_MS = 1000;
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

export class Nodes extends EventEmitter<{ changed: [] }> {
  /** Elsewhere Slurm is asked nothing, until a job is submitted to it. */
  isInUse = Boolean(process.env.SLURM_CONF || process.env.SLURM_CONF_SERVER) || CONFIGURATIONS.some(existsSync);
  #latest: SlurmCluster = { nodes: [], partitions: [], heardAt: null, problem: null };
  #reading: Promise<void> | undefined;
  #readAtMs = -Infinity;
  #freshMs = NODES_FRESH_MS;

  get latest(): SlurmCluster {
    return this.#latest;
  }

  expire(): void {
    this.#freshMs = SOONEST_MS;
  }

  /** It never rejects. */
  async refresh(): Promise<void> {
    if (performance.now() - this.#readAtMs >= this.#freshMs) this.#reading ??= this.#read();
    await this.#reading;
  }

  /** For a decision, which must not rest on an old answer, or on an old failure. */
  async demand(): Promise<SlurmCluster> {
    if (this.#latest.problem) this.#freshMs = 0;
    await this.refresh();
    if (this.#latest.problem) throw new Refusal('unavailable', this.#latest.problem);
    return this.#latest;
  }

  async #read(): Promise<void> {
    this.#freshMs = NODES_FRESH_MS;
    try {
      const nodes = readNodes(await show('nodes', '--all'));
      const partitions = readPartitions(await show('partitions', '--all'), await show('partitions'));
      this.#latest = { nodes, partitions, heardAt: Date.now(), problem: null };
      this.isInUse = true;
    } catch (error) {
      this.#latest = { ...this.#latest, problem: messageOf(error) };
    }
    this.#readAtMs = performance.now();
    this.#reading = undefined;
    this.emit('changed');
  }
}
