// Where jobs can run: the pool's hosts, those of the batch systems, and other domains.

import * as z from 'zod';
import { HOST_STATES } from '../choices.ts';
import { CLUSTER_NAMES } from '../launchers.ts';
import { benchmarkReportSchema, hostFactsSchema, loadReportSchema } from '../schemas/agents.ts';
import { flag, instant, maybe, named, number, resources, text, texts } from './fields.ts';
import { peer } from './peers.ts';

export const host = named(
  'Host',
  hostFactsSchema.extend({
    state: z.enum(HOST_STATES),
    stateSinceAt: instant,
    lastHeardAt: instant,
    draining: flag.describe('It takes no new jobs.'),
    load: loadReportSchema.shape.load,
    jobs: z
      .array(resources.extend({ id: text, name: text, cards: texts.optional().describe('The UUIDs of its GPUs.') }))
      .describe("This server's jobs on it, with what is reserved for each."),
    untouchedBytes: number
      .optional()
      .describe('Memory that is reserved for those jobs, and that they seem not to use yet.'),
    reports: loadReportSchema.shape.counts,
    benchmarks: benchmarkReportSchema,
  }),
);
export type Host = z.infer<typeof host>;

const clusterHost = named(
  'ClusterHost',
  resources.extend({
    launcher: z.enum(CLUSTER_NAMES),
    name: text,
    machine: text,
    arch: text,
    labels: z.record(text, text),
    state: z.enum(['idle', 'mixed', 'allocated', 'owner', 'down']).describe('With owner, its owner keeps jobs off it.'),
    nativeState: text.describe("In its batch system's own words, with every flag."),
    reason: text.nullable().describe('Why it is down or drained.'),
    draining: host.shape.draining,
    partitions: texts,
    allocated: resources.describe('To the jobs of all users.'),
    load: z.object({ cpu: maybe.describe('The load average over the cores, up to 1. Null if none is known.') }),
    lastBusyAt: instant.nullable(),
    jobs: host.shape.jobs,
    benchmarks: benchmarkReportSchema,
  }),
);
export type ClusterHost = z.infer<typeof clusterHost>;

const cluster = z.object({
  nodes: z.array(clusterHost),
  heardAt: instant.nullable().describe('When its batch system last answered.'),
  problem: text.nullable().describe('Why it did not answer the last time that it was asked.'),
});
export type Cluster = z.infer<typeof cluster>;

const slurmNode = named('SlurmNode', clusterHost.extend({ slurmState: text.describe('The same as nativeState.') }));
export type SlurmNode = z.infer<typeof slurmNode>;

const slurmPartition = z.object({
  name: text,
  isDefault: flag,
  isUp: flag,
  isHidden: flag.describe(
    "From this user, in Slurm's listings. A job goes there only by name, or if it is the default.",
  ),
  maxSeconds: maybe.describe('Null for no limit.'),
});
export type SlurmPartition = z.infer<typeof slurmPartition>;

const slurmCluster = cluster.extend({ nodes: z.array(slurmNode), partitions: z.array(slurmPartition) });
export type SlurmCluster = z.infer<typeof slurmCluster>;

export const hostList = named(
  'HostList',
  z.object({
    hosts: z.array(host),
    slurm: slurmCluster.nullable().describe('Null on a machine that has no Slurm.'),
    condor: cluster.nullable().describe('Null on a machine that has no HTCondor. Its nodes are slots.'),
    peers: z.array(peer),
  }),
);
export type HostList = z.infer<typeof hostList>;
