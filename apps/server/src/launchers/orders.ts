// What every launcher makes of a job as it sends it to a host.
import { randomBytes } from 'node:crypto';
import type { Waiting } from '@scansion/pool/match';
import type { JobSpec, LaunchOrder, Match, Resources } from '@scansion/protocol';
import type { Placement } from '../store/records.ts';

/** A launcher's listings are searched for ids of just this form. */
export const newStarterId = () => randomBytes(8).toString('hex');

export function entryOf({ id, spec, allocation }: Waiting, { chosen, outcome, summary, funnel, at }: Match) {
  return { job: id, name: spec.name, allocation, chosen, outcome, summary, funnel, at };
}

export function orderFor(
  id: string,
  spec: JobSpec,
  from: string | null,
  placement: Pick<Placement, 'starter' | keyof Resources>,
): LaunchOrder {
  const {
    name,
    command,
    labels,
    directory,
    auto,
    tools,
    env,
    knobs,
    cores: askedCores,
    memoryBytes: askedBytes,
  } = spec;
  const { starter, cores, memoryBytes } = placement;
  const path = directory ?? from;
  return {
    ...{ job: id, starter, name, command, labels, cores, auto, tools, env, knobs },
    directory: path === null ? null : { path },
    limits: { cores: askedCores === null ? null : cores, memoryBytes: askedBytes === null ? null : memoryBytes },
  };
}
