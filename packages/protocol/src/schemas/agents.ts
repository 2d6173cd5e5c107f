// What travels between an agent and the server.

import * as z from 'zod';
import { MICRO_BENCHMARKS } from '../choices.ts';
import { LIMITS } from '../limits.ts';
import type { Reply } from '../refusal.ts';
import { amount, idSchema, labelsSchema, nameSchema, textSchema } from './fields.ts';
import { inputsSchema } from './frames.ts';
import { offeredCardSchema } from './gpus.ts';

const share = z.number().min(0).max(1);

export const hostFactsSchema = z.object({
  name: nameSchema,
  /** The machine's own name. Several agents may share one. */
  machine: nameSchema,
  /** Tells which hosts share a machine, whatever name it has in their containers. A stored host may lack it. */
  kernel: z.object({ bootId: z.string().max(LIMITS.nameLength), memoryBytes: amount }).optional(),
  /** The address at which the agent reached the server. A stored host may lack it. */
  serverUrl: textSchema.optional(),
  arch: nameSchema,
  processor: z.string().max(LIMITS.nameLength),
  /** What the agent offers to the pool. `cpus` is the list of those that it measures and uses. */
  cores: z.int().positive(),
  cpus: textSchema,
  memoryBytes: amount,
  /** How many of `load.cards` there are. */
  gpus: z.int().nonnegative().optional(),
  labels: labelsSchema,
  /** Whether the kernel holds a job to the memory and the cores that it asked for. */
  enforces: z.object({ memory: z.boolean(), cores: z.boolean() }),
});
export type HostFacts = z.infer<typeof hostFactsSchema>;

/** Moving averages. `cpu` is the owner's load and `poolCpu` that of the pool's jobs, as shares of the agent's CPUs. */
const loadSchema = z.object({
  cpu: share,
  poolCpu: share,
  /** The share of the machine's memory that is in use, and what it could give now. */
  memory: share,
  memoryAvailableBytes: amount,
  /** The share of the time that the busiest disk works. */
  disk: share,
  networkBytesPerSecond: amount,
  cards: z.array(offeredCardSchema).max(LIMITS.gpus).optional(),
});
export type Load = z.infer<typeof loadSchema>;

export const loadReportSchema = z.object({
  load: loadSchema,
  state: z.enum(['idle', 'busy']),
  /** Each sample since the last report, oldest first: its age, and the owner's raw and smoothed load and the pool's. */
  samples: z.array(z.tuple([amount, share, share, share])).max(LIMITS.samplesPerReport),
  /** Since the agent started. */
  counts: z.object({ samples: amount, sent: amount }),
});
export type LoadReport = z.infer<typeof loadReportSchema>;

export const benchmarkResultSchema = z.object({
  name: nameSchema,
  level: z.enum(['micro', 'application']),
  /** The round of the plan that it answers. */
  round: amount,
  /**
   * Higher is better: operations a second for float and integer, bytes a second for the other micro benchmarks, and
   * runs an hour for an application. Null if it failed, and the note says why.
   */
  score: amount.nullable(),
  note: textSchema.nullable(),
});
export type BenchmarkResult = z.infer<typeof benchmarkResultSchema>;

export const benchmarkReportSchema = z.object({
  results: z.array(benchmarkResultSchema).max(LIMITS.benchmarks + MICRO_BENCHMARKS.length),
  /** The benchmark that runs now, and those that wait for the host to be idle. */
  running: nameSchema.nullable(),
  due: z.array(nameSchema).max(LIMITS.benchmarks + MICRO_BENCHMARKS.length),
});
export type BenchmarkReport = z.infer<typeof benchmarkReportSchema>;

/** A benchmark is due when the agent has no result for its round. */
export interface BenchmarkPlan {
  microRound: number;
  applications: { name: string; command: string[]; directory: string | null; round: number }[];
}

/** What the server asks and tells an agent about its machine. */
export interface ServerToHost {
  directories(paths: string[], answer: (reply: Reply<z.infer<typeof directoriesAnswerSchema>>) => void): void;
  /** Sizes up the files that a command names. */
  inputs(
    job: { command: string[]; directory: string | null },
    answer: (reply: Reply<z.infer<typeof inputsAnswerSchema>>) => void,
  ): void;
  /** CPU time that the pool has just spent on the agent's machine, outside the agent and its jobs. */
  overhead(cpuSeconds: number): void;
}

/** For each directory that was asked about, why the agent's user cannot enter it, or null if it can. */
export const directoriesAnswerSchema = z.object({ problems: z.array(z.string().max(LIMITS.nameLength).nullable()) });

export const inputsAnswerSchema = z.object({ inputs: inputsSchema.optional() });

/** Sent once the starter is gone and its spool is delivered. It matters only if the starter never reported. */
export const launchEndSchema = z.object({
  job: idSchema,
  starter: idSchema,
  /** Null if the agent did not see it end. */
  exitCode: z.int().min(0).max(255).nullable(),
  message: textSchema,
});
export type LaunchEnd = z.infer<typeof launchEndSchema>;

/** Checked before the rest, whose shape another version may not share. */
export const agentVersionSchema = z.object({ version: nameSchema });

export const joinSchema = agentVersionSchema.extend({
  /** Made at an agent's first start and kept with its launches, so the server knows whose word it has on them. */
  agent: idSchema,
  facts: hostFactsSchema,
  report: loadReportSchema,
  benchmarks: benchmarkReportSchema,
});
export type Join = z.infer<typeof joinSchema>;

/** The server sends it again until the starter reports. An agent starts each `starter` once, whatever befalls it. */
export interface LaunchOrder {
  job: string;
  starter: string;
  name: string;
  command: string[];
  labels: Record<string, string>;
  /** Where to run. Null is the user's home. */
  directory: { path: string } | null;
  cores: number;
  /** What the kernel is to hold the job to, where it can. Null for what the user did not ask for. */
  limits: { cores: number | null; memoryBytes: number | null };
  /** On a host with cards, those that are the job's. It sees no others. */
  cards?: { uuid: string; index: number }[] | undefined;
  auto: boolean;
  tools?: string[][] | undefined;
  env?: Record<string, string> | undefined;
  /** With these and no directory, it runs in a scratch folder. `directory` is then the one that it is recorded under. */
  files?: { directory: string | null; sentBytes: number; fetch: string[] } | undefined;
  /** How many of the command its launcher is to start, unless the command starts them itself. */
  tasks?: number | undefined;
  /** Each knob's first value. */
  knobs?: Record<string, number> | undefined;
}
