// What every batch system's launcher notes of an attempt.
import type { BatchPlan } from '@scansion/pool/cluster';
import type { Waiting } from '@scansion/pool/match';
import { CLUSTERS, type ClusterName, type Match, Refusal } from '@scansion/protocol';
import type { Draft } from '../../jobs/draft.ts';
import { readMatch } from '../../store/read-matches.ts';
import type { Reader } from '../../store/transaction.ts';
import { entryOf } from '../orders.ts';

export function hopeless(name: ClusterName, { match, lacksScore }: BatchPlan): Refusal {
  const fix = lacksScore
    ? `Run it with: scansion benchmark run --on ${name}`
    : `Ask for less; "scansion hosts" lists the ${CLUSTERS[name].hostWord}s.`;
  return new Refusal('bad-input', `${match.summary} ${fix}`);
}

/** It is committed before the batch system hears of the job, so a crash between the two loses nothing. */
export function beginAttempt(draft: Draft, name: ClusterName, job: Waiting, plan: BatchPlan, starter: string): void {
  const { submission } = draft.record;
  if (!submission) return;
  const { match, allocation, mostMemoryBytes } = plan;
  const { coresFrom: _, memoryFrom: __, ...resources } = allocation;
  submission.allocation = allocation;
  submission.placement = { host: '', agent: name, starter, ...resources, mostMemoryBytes };
  submission.starters.push(starter);
  const enforced = { cores: false, memory: false };
  submission.attempts.push({ host: '', allocation, enforced, at: match.at, fromSeconds: null, diedOfMemory: false });
  const { outcome, summary, hosts, funnel, at } = match;
  const unplaced = { chosen: null, outcome, summary, hosts, funnel, at };
  draft.addMatch(entryOf({ ...job, allocation }, unplaced), unplaced);
}

/** Our ranking, with where the job really ran. */
export function placedOn(name: ClusterName, match: Match, node: string): Match {
  const { title } = CLUSTERS[name];
  if (match.chosen === node) return match;
  if (match.chosen !== null) return { ...match, chosen: node, summary: `${title} started it again on ${node}.` };
  const [best] = match.hosts;
  const ours =
    best?.eligible && best.score !== match.hosts.find((host) => host.name === node)?.score
      ? `, though ${best.name} ranked first`
      : '';
  const summary = `${title} ran it on ${node}${ours}.${best?.eligible ? ` ${match.summary}` : ''}`;
  return { ...match, chosen: node, outcome: 'placed', summary };
}

/** The batch system has chosen a host for the latest attempt. */
export async function noteHost(draft: Draft, name: ClusterName, node: string | null, reader: Reader): Promise<void> {
  const { key, id, submission } = draft.record;
  const attempt = submission?.attempts.at(-1);
  if (!node || !submission?.placement || attempt?.host !== '') return;
  attempt.host = node;
  submission.placement = { ...submission.placement, host: node };
  const ranking = await readMatch(reader, key);
  const match = ranking && placedOn(name, ranking, node);
  if (match) draft.addMatch(entryOf({ id, ...submission }, match), match);
}
