// What a peer's job may use and see of this domain.
import {
  clustersIn,
  FILTERS,
  formatCount,
  type Host,
  type HostList,
  type JobSpec,
  type Match,
  type OfferTerms,
  type OwnLauncher,
  Refusal,
} from '@scansion/protocol';
import { asPoolHost } from '../cluster/judge.ts';
import { compileRequirement } from '../match/expressions.ts';
import { offerOf } from '../match/offer.ts';
import { conditionsOf } from '../match/reserved.ts';
import { whyOut } from '../match/summary.ts';

/** A reserved host is offered only if its owner's condition reads that label. Throws a Refusal for a bad expression. */
export function conditionsOfOffer({ require }: OfferTerms): string[] {
  for (const source of require) compileRequirement(source);
  return conditionsOf(require);
}

export function offeredHostsIn(list: HostList, conditions: string[], at: number): Map<OwnLauncher, Host[]> {
  const tests = conditions.map(compileRequirement);
  const isOffered = (host: Host) => {
    const values = tests.length > 0 ? offerOf(host, 0, at).values.now : {};
    return tests.every(({ evaluate }) => evaluate(values) === true);
  };
  const clusters = clustersIn(list).map(([name, { nodes, problem }]): [OwnLauncher, Host[]] => [
    name,
    problem ? [] : nodes.map((node) => asPoolHost(node, at)).filter(isOffered),
  ]);
  return new Map([['pool', list.hosts.filter(isOffered)], ...clusters]);
}

/** Every launcher holds a job to its requirements, and so to the offer. Of Slurm's options, it may only limit its time. */
export function restrictSpec(spec: JobSpec, terms: OfferTerms): JobSpec {
  const { slurm, ...rest } = spec;
  const { timeSeconds, ...names } = slurm ?? {};
  const [name] = Object.keys(names);
  if (name) throw new Refusal('forbidden', `Only its owner chooses a ${name} in another domain. Leave that out.`);
  const require = [...new Set([...conditionsOfOffer(terms), ...spec.require])];
  return { ...rest, require, ...(timeSeconds && { slurm: { timeSeconds } }) };
}

/** With nothing of the hosts that are not offered, or of other people's jobs. */
export function matchForPeer(match: Match, offered: Set<string>): Match {
  const { chosen, outcome, reserved, at, batch } = match;
  const hosts = match.hosts
    .filter(({ name }) => offered.has(name) || name === chosen)
    .map((host) => ({
      ...host,
      reasons: host.reasons.map((text, index) =>
        host.failures[index]?.filter === 'held' ? 'It is held for an earlier job.' : text,
      ),
    }));
  const funnel = match.funnel.map(({ filter }) => ({
    filter,
    left: hosts.filter(({ failures }) =>
      failures.every((each) => FILTERS.indexOf(each.filter) > FILTERS.indexOf(filter)),
    ).length,
  }));
  const eligible = hosts.filter((host) => host.eligible).length;
  const summary = chosen
    ? `${chosen} was chosen. Of the ${formatCount(hosts.length, 'host')} on offer, ${eligible} could take the job.`
    : `The job waits${eligible === 0 && hosts.length > 0 ? `: ${whyOut(hosts)}` : ' for its turn'}.`;
  const shown = batch && { batch: { title: batch.title, jobId: batch.jobId, request: [], facts: [] } };
  return { chosen, outcome, reserved, summary, hosts, funnel, at, ...shown };
}
