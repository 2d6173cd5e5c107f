// Which of a batch system's hosts could run a job, by the pool's own variables. One that is merely full is not out: the
// batch system queues for it.
import {
  CLUSTERS,
  type ClusterHost,
  type Filter,
  formatBytes,
  formatCount,
  type Host,
  type MatchedHost,
} from '@scansion/protocol';
import type { HostExpression } from '../match/expressions.ts';
import { type Offer, offerOf, readingOf } from '../match/offer.ts';
import { memory } from '../match/resources/memory/index.ts';
import type { Waiting } from '../match/waiting.ts';

export interface Judged {
  node: ClusterHost;
  offer: Offer;
  faults: { filter: Filter; reason: string; never: boolean; lacksScore?: boolean }[];
}

/** Without memory as a resource, Slurm gives each node 1 MiB. */
export const countsMemory = ({ memoryBytes }: ClusterHost) => memoryBytes > 2 ** 20;

/** As the pool would see it, with what is allocated as one job. */
export function asPoolHost(node: ClusterHost, at: number): Host {
  const memoryBytes = countsMemory(node) ? node.memoryBytes : Number.MAX_SAFE_INTEGER;
  const memoryAvailableBytes = memoryBytes - node.allocated.memoryBytes;
  return {
    ...node,
    memoryBytes,
    processor: '',
    cpus: '',
    enforces: { cores: false, memory: false },
    reports: { samples: 0, sent: 0 },
    state: node.state === 'down' ? 'offline' : node.state === 'owner' ? 'busy' : 'idle',
    stateSinceAt: node.state === 'idle' ? (node.lastBusyAt ?? at) : at,
    lastHeardAt: at,
    // A job gets cores of its own, so the load changes neither what is free nor how fast the job runs.
    load: { cpu: 0, poolCpu: 0, memory: 0, memoryAvailableBytes, disk: 0, networkBytesPerSecond: 0 },
    jobs: [{ id: '', name: '', ...node.allocated }],
  };
}

function offerFor(node: ClusterHost, slot: number, at: number): Offer {
  const offer = offerOf(asPoolHost(node, at), slot, at);
  const cpu = node.load.cpu ?? 0;
  Object.assign(offer.values.now, { 'host.load': cpu, 'host.idleness': 1 - cpu, 'host.jobs': node.jobs.length });
  return offer;
}

/** Unless the batch system tests the requirements again as the job waits, one that fails now rules the host out for good. */
export function judge(
  node: ClusterHost,
  slot: number,
  job: Waiting,
  conditions: HostExpression[],
  at: number,
  isRetested = false,
): Judged {
  const offer = offerFor(node, slot, at);
  const faults: Judged['faults'] = [];
  const fail = (filter: Filter, reason: string, never = false) => faults.push({ filter, reason, never });
  const why = `${CLUSTERS[node.launcher].title} says ${node.nativeState}${node.reason ? `, "${node.reason}"` : ''}`;
  if (node.state === 'down') fail('contact', `It is down (${why}).`);
  else if (node.draining) fail('draining', `It takes no new jobs (${why}).`);
  else if (node.state === 'owner') fail('idleness', `Its owner keeps jobs off it (${why}).`);
  // A learned figure shrinks to fit, though memory not below what earlier runs used.
  const { cores, coresFrom } = job.allocation;
  if (coresFrom === 'request' && cores > node.cores) {
    fail('size', `It has ${formatCount(node.cores, 'core')}, and the job needs ${cores}.`, true);
  }
  const { gpus = 0 } = job.allocation;
  if (gpus > (node.gpus ?? 0))
    fail('size', `It has ${formatCount(node.gpus ?? 0, 'GPU')}, and the job needs ${gpus}.`, true);
  const memoryBytes = memory.needed(memory.askOf(job), offer.host);
  if (memoryBytes > offer.size.memoryBytes) {
    fail('size', `It has ${formatBytes(node.memoryBytes)}, and the job needs ${formatBytes(memoryBytes)}.`, true);
  }
  for (const condition of conditions) {
    if (condition.evaluate(offer.values.now) === true) continue;
    const readings = condition.variables.map((variable) => readingOf(offer, variable)).join(', and ');
    const reason = `It does not meet ${condition.text}${readings && `: ${readings}`}.`;
    const lacksScore = condition.variables.some(
      ({ group, key }) =>
        (group === 'bench' || group === 'app') && !node.benchmarks.results.some(({ name }) => name === key),
    );
    const never = !isRetested || !condition.variables.some(({ varies }) => varies);
    faults.push({ filter: 'requirement', reason, never, lacksScore });
  }
  return { node, offer, faults };
}

export function rowOf({ node, faults }: Judged): MatchedHost {
  return {
    name: node.name,
    eligible: false,
    reasons: faults.map(({ reason }) => reason),
    failures: faults.map(({ filter, never }) => ({ filter, never })),
    ...{ score: null, parts: [], basis: 'none', expectedSeconds: null },
  };
}
