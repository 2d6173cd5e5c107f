import { availableParallelism, userInfo } from 'node:os';
import { basename } from 'node:path';
import { attempt, readBootId, readStat } from '@scansion/procfs';
import { defaultName, innerOf, type JobIdentity, LIMITS, maskCommand, maskText } from '@scansion/protocol';
import type { Target } from './attach/target.ts';
import { describeInputs } from './inputs.ts';
import { maskKnown } from './known-secrets.ts';
import { findPlace, type Joining, makeId } from './place.ts';
import { readHead } from './process/file-head.ts';

/** A command from a wide glob can run to megabytes. The job gets it all; the record keeps the start. */
function shorten(argv: string[]): string[] {
  let room: number = LIMITS.commandLength - 1;
  const kept: string[] = [];
  for (const word of argv) {
    if (word.length >= room) return [...kept, `${word.slice(0, room)}…`];
    kept.push(word);
    room -= word.length + 1;
  }
  return kept;
}

export interface JobRequest {
  argv: string[];
  name?: string;
  labels: Record<string, string>;
  capturesOutput: boolean;
  auto?: boolean;
  max?: Record<string, number>;
  joins?: Joining;
  flags?: string[];
}

/** Runs are timed against each other only on the same. */
function describeProcessor(): string {
  const model =
    /^(?:model name|CPU part)\s*: (.*)/m.exec(readHead('/proc/cpuinfo', 1024)?.toString() ?? '')?.[1] ?? process.arch;
  return `${availableParallelism()} × ${model}`;
}

/** The starter names the job itself, so that it needs no server to begin. */
export function describeJob({ argv, name, labels, capturesOutput, auto, max, joins, flags }: JobRequest): JobIdentity {
  // A directory may have been removed under us, and a container's user may have no name.
  const directory = attempt(() => process.cwd()) ?? '';
  const own = readStat(process.pid);
  const command = shorten(maskKnown(argv));
  return {
    ...findPlace(basename(argv[0] ?? ''), joins),
    starter: makeId(6),
    name: name ?? defaultName(command),
    command,
    labels,
    directory,
    inputs: describeInputs(argv, directory),
    user: attempt(() => userInfo().username) ?? `uid ${process.getuid?.()}`,
    process: own && { pid: own.pid, startTicks: own.startTicks, boot: readBootId() },
    capturesOutput,
    auto,
    max,
    flags,
    processor: describeProcessor(),
  };
}

/** A job that is already running has the command, directory, user and name of its first process. */
export function describeAttached(target: Target, request: Omit<JobRequest, 'argv' | 'capturesOutput'>): JobIdentity {
  // A program may have replaced its arguments with a title, which the kernel's name for it outlasts.
  const isRunByAnother = innerOf(target.argv) !== undefined;
  const name = request.name ?? defaultName(isRunByAnother ? maskCommand(target.argv) : [maskText(target.name)]);
  const identity = describeJob({ ...request, name, argv: target.argv, capturesOutput: false });
  return {
    ...identity,
    directory: target.directory,
    inputs: undefined,
    user: target.user ?? identity.user,
    attached: true,
  };
}
