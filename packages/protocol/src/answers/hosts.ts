// Where jobs can run: the pool's hosts, and a Slurm cluster's nodes.
import * as z from 'zod';
import { HOST_STATES } from '../choices.ts';
import { benchmarkReportSchema, hostFactsSchema, loadReportSchema } from '../schemas/agents.ts';
import { flag, instant, maybe, named, number, resources, text, texts } from './fields.ts';

export const host = named(
  'Host',
  hostFactsSchema.extend({
    state: z.enum(HOST_STATES),
    stateSinceAt: instant,
    lastHeardAt: instant,
    draining: flag.describe('It takes no new jobs.'),
    load: loadReportSchema.shape.load,
    jobs: z
      .array(resources.extend({ id: text, name: text }))
      .describe("This server's jobs on it, with what is reserved for each."),
    untouchedBytes: number
      .optional()
      .describe('Memory that is reserved for those jobs, and that they seem not to use yet.'),
    reports: loadReportSchema.shape.counts,
    benchmarks: benchmarkReportSchema,
  }),
);
export type Host = z.infer<typeof host>;

const slurmNode = named(
  'SlurmNode',
  resources.extend({
    launcher: z.literal('slurm'),
    name: text,
    machine: text,
    arch: text,
    labels: z.record(text, text),
    state: z.enum(['idle', 'mixed', 'allocated', 'down']),
    slurmState: text.describe("In Slurm's own words, with every flag."),
    reason: text.nullable().describe('Why it is down or drained.'),
    draining: host.shape.draining,
    partitions: texts,
    allocated: resources.describe('To the jobs of all users.'),
    load: z.object({ cpu: maybe.describe('The load average over the cores, up to 1. Null if Slurm has none.') }),
    lastBusyAt: instant.nullable(),
    jobs: host.shape.jobs,
    benchmarks: benchmarkReportSchema,
  }),
);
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

const slurmCluster = z.object({
  nodes: z.array(slurmNode),
  partitions: z.array(slurmPartition),
  heardAt: instant.nullable().describe('When Slurm last answered.'),
  problem: text.nullable().describe('Why it did not answer the last time that it was asked.'),
});
export type SlurmCluster = z.infer<typeof slurmCluster>;

export const hostList = named(
  'HostList',
  z.object({
    hosts: z.array(host),
    slurm: slurmCluster.nullable().describe('Null on a machine that has no Slurm.'),
  }),
);
export type HostList = z.infer<typeof hostList>;
