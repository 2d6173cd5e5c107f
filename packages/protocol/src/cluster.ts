// A Slurm cluster as the server sees it.
import type { Host, Resources } from './pool.ts';

export interface SlurmNode extends Pick<Host, 'name' | 'machine' | 'arch' | 'labels' | 'draining'>, Resources {
  launcher: 'slurm';
  state: 'idle' | 'mixed' | 'allocated' | 'down';
  /** Slurm's own words: its state with every flag, and why it is down or drained. */
  slurmState: string;
  reason: string | null;
  partitions: string[];
  /** To the jobs of all users. */
  allocated: Resources;
  /** The load average over the cores, up to 1. Null if Slurm has none. */
  load: { cpu: number | null };
  lastBusyAt: number | null;
  /** This server's jobs on it. */
  jobs: Host['jobs'];
  benchmarks: Host['benchmarks'];
}

export interface SlurmPartition {
  name: string;
  isDefault: boolean;
  isUp: boolean;
  /** From this user, in Slurm's own listings. A job goes there only if it names it, or if it is the default. */
  isHidden: boolean;
  /** Null for no limit. */
  maxSeconds: number | null;
}

export interface SlurmCluster {
  nodes: SlurmNode[];
  partitions: SlurmPartition[];
  /** When Slurm last answered, and why it did not the last time that it was asked. */
  heardAt: number | null;
  problem: string | null;
}

/** The answer to `GET /hosts`. `slurm` is null on a machine that has none. */
export interface HostList {
  hosts: Host[];
  slurm: SlurmCluster | null;
}
