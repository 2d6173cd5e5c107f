// The first level of a match: the domain in which a job should finish first. That domain then chooses the host.
import {
  CLUSTERS,
  type DomainChoice,
  type DomainOffer,
  type DomainRow,
  formatBytes,
  formatCount,
  formatSeconds,
  HOME_DOMAIN,
  type HostGroup,
  isCluster,
  type OfferedQueue,
} from '@scansion/protocol';
import { compileRequirement, type HostExpression, partsOf } from '../match/expressions.ts';
import { MICRO_VARIABLES } from '../match/offer.ts';
import { taskCountOf, type Waiting } from '../match/waiting.ts';

/** For a job with no earlier run. */
const ASSUMED_SECONDS = 60;
/** For hosts that all have their owners at work. */
const OWNER_SECONDS = 3600;
/** Estimates that lie within this of the best are as good as it. */
const NEAR = 1.1;
/** What a summary says of a host. A condition on anything else is left to the domain's own match. */
const SUMMARISED = /^(host\.(arch|cores|memoryBytes)$|bench\.|app\.|labels\.)/;

export interface Errand extends Waiting {
  sentBytes: number;
}

export interface Candidate {
  name: string;
  /** Null if the job cannot go there, and `reason` then says why. */
  offer: DomainOffer | null;
  reason?: { text: string; never: boolean } | undefined;
  /** Of jobs that are on their way there, and that its offer does not count yet. */
  sentCores: number;
  /** Null for the home. */
  link: { bytesPerSecond: number; roundTripSeconds: number } | null;
}

interface Judged extends DomainRow {
  freeCores: number;
}

const meanOf = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** 1 is the average of all the groups that have scores, and is assumed of the others. */
function speedsAmong(candidates: Candidate[]): (group: HostGroup) => number {
  const groups = candidates.flatMap(({ offer }) => offer?.queues.flatMap((queue) => queue.groups) ?? []);
  const means = MICRO_VARIABLES.map((name) =>
    meanOf(groups.flatMap(({ scores }) => (scores[name] ? Math.log(scores[name]) : []))),
  );
  return ({ scores }) => {
    const logs = MICRO_VARIABLES.flatMap((name, at) => (scores[name] ? Math.log(scores[name]) - (means[at] ?? 0) : []));
    return Math.exp(meanOf(logs) || 0);
  };
}

/** What the job cannot do without. An estimate shrinks to fit. */
function leastOf({ allocation, predicted }: Waiting) {
  const { cores, coresFrom, memoryBytes, memoryFrom } = allocation;
  const isFirm = memoryFrom === 'request' || memoryFrom === 'retry';
  return {
    gpus: allocation.gpus ?? 0,
    cores: coresFrom === 'request' ? cores : 1,
    memoryBytes: isFirm ? memoryBytes : Math.min(memoryBytes, predicted?.memoryBytes?.expected ?? 0),
  };
}

function meets({ arch, cores, memoryBytes, scores, labels }: HostGroup, conditions: HostExpression[]): boolean {
  if (conditions.length === 0) return true;
  const named = Object.entries(labels).map(([key, value]) => [`labels.${key}`, value]);
  const values = {
    'host.arch': arch,
    'host.cores': cores,
    'host.memoryBytes': memoryBytes,
    ...scores,
    ...Object.fromEntries(named),
  };
  return conditions.every(({ evaluate }) => evaluate(values) === true);
}

function timeIn(
  queue: OfferedQueue,
  groups: HostGroup[],
  job: Errand,
  sentCores: number,
  speedOf: (group: HostGroup) => number,
) {
  const seconds = job.predicted?.seconds?.expected ?? ASSUMED_SECONDS;
  const coresOn = (group: HostGroup) => Math.min(job.allocation.cores, group.cores);
  // A job that gets fewer cores than it can use takes longer.
  const runOn = (group: HostGroup) =>
    (seconds * job.allocation.cores) / coresOn(group) / (speedOf(group) * Math.max(0.1, group.idleness));
  const [tasks, { memoryBytes, gpus }] = [taskCountOf(job.spec), leastOf(job)];
  const startSeconds = isCluster(queue.launcher) ? CLUSTERS[queue.launcher].startSeconds : 0;
  const roomy = groups.filter(
    (group) =>
      group.mostFreeCores >= coresOn(group) && group.mostFreeBytes >= memoryBytes && (group.mostFreeGpus ?? 0) >= gpus,
  );
  let freeCores = -sentCores;
  // The fastest hosts go first, and to the jobs that are ahead.
  for (const group of roomy.sort((a, b) => runOn(a) - runOn(b))) {
    freeCores += group.freeCores;
    if (freeCores < tasks * coresOn(group)) continue;
    const all = roomy.reduce((sum, each) => sum + each.freeCores, -sentCores);
    return { waitSeconds: startSeconds, runSeconds: runOn(group), freeCores: all };
  }
  const openCores = groups.reduce((sum, group) => sum + group.openCores, 0);
  const lackingCores = queue.waitingCores + tasks * job.allocation.cores - freeCores;
  // Where it is cards that are lacking, the job waits for one that has them to end.
  const turns = Math.max(lackingCores / openCores, gpus > 0 ? 0.5 : 0);
  const queueSeconds = openCores > 0 ? turns * (queue.typicalSeconds ?? seconds) : OWNER_SECONDS;
  const hosts = groups.reduce((sum, { count }) => sum + count, 0);
  const runSeconds = groups.reduce((sum, group) => sum + runOn(group) * group.count, 0) / hosts;
  return { waitSeconds: startSeconds + queueSeconds, runSeconds, freeCores: 0 };
}

function judge(
  candidate: Candidate,
  job: Errand,
  conditions: HostExpression[],
  speedOf: (group: HostGroup) => number,
): Judged {
  const { name, offer, reason, sentCores, link } = candidate;
  const out = (text: string, never: boolean): Judged => {
    return {
      name,
      launcher: null,
      reason: text,
      never,
      finishSeconds: null,
      waitSeconds: 0,
      moveSeconds: 0,
      runSeconds: 0,
      freeCores: 0,
    };
  };
  if (!offer || reason) return out(reason?.text ?? 'It is out of touch.', reason?.never ?? false);
  const [least, tasks] = [leastOf(job), taskCountOf(job.spec)];
  const isLarge = (group: HostGroup) =>
    group.cores >= least.cores && group.memoryBytes >= least.memoryBytes && (group.gpus ?? 0) >= least.gpus;
  const queues = offer.queues.filter(
    ({ launcher }) => tasks === 1 || (isCluster(launcher) && CLUSTERS[launcher].runsTasks),
  );
  const [best] = queues
    .flatMap((queue) => {
      const groups = queue.groups.filter((group) => isLarge(group) && meets(group, conditions));
      const isEnough = groups.reduce((sum, { count }) => sum + count, 0) >= (job.spec.nodes ?? 1);
      return isEnough ? { launcher: queue.launcher, ...timeIn(queue, groups, job, sentCores, speedOf) } : [];
    })
    .sort((a, b) => a.waitSeconds + a.runSeconds - b.waitSeconds - b.runSeconds);
  if (!best) {
    if (offer.queues.length === 0) return out('It has no hosts for jobs now.', false);
    if (queues.length === 0) return out('It cannot run a job of several tasks.', true);
    const size = [
      formatCount(least.cores, 'core'),
      least.memoryBytes && formatBytes(least.memoryBytes),
      least.gpus && formatCount(least.gpus, 'GPU'),
    ]
      .filter(Boolean)
      .join(' and ');
    const hasLarge = queues.some(({ groups }) => groups.some(isLarge));
    return out(
      hasLarge ? "It has too few hosts that meet the job's requirements." : `It has no host with ${size}.`,
      true,
    );
  }
  const { limit } = offer;
  if (limit && limit.cores < tasks * least.cores)
    return out(`It offers ${formatCount(limit.cores, 'core')} at most.`, true);
  const moveSeconds = link ? link.roundTripSeconds + job.sentBytes / link.bytesPerSecond : 0;
  const wanted = Math.min(tasks * job.allocation.cores, limit?.cores ?? 0);
  const lacking = limit ? wanted - limit.freeCores + sentCores : 0;
  const waitSeconds = Math.max(best.waitSeconds, limit && lacking > 0 ? (lacking / limit.cores) * best.runSeconds : 0);
  return {
    ...best,
    ...{ name, never: false, waitSeconds, moveSeconds, finishSeconds: waitSeconds + moveSeconds + best.runSeconds },
    reason: limit && lacking > 0 ? `Its ${formatCount(limit.cores, 'core')} on offer are taken by earlier jobs.` : null,
  };
}

const called = ({ name }: DomainRow) => (name === HOME_DOMAIN ? 'this server' : name);
const tell = (row: DomainRow) => `${called(row)}${row.reason?.slice(2, -1).replace(/^s\b/, "'s")}`;

function explain(winner: DomainRow | undefined, rows: DomainRow[]): string {
  if (!winner) return `No domain can take the job now: ${rows.slice(0, 3).map(tell).join('; ')}.`;
  if (winner.reason) return `The job waits here, as ${tell(winner)}.`;
  const goes = winner.name === HOME_DOMAIN ? 'The job stays here' : `The job goes to ${winner.name}`;
  const second = rows.find((row) => row !== winner);
  if (!second) return `${goes}, as asked.`;
  if (second.finishSeconds === null) return `${goes}, as no other domain can take it: ${tell(second)}.`;
  const [ours, theirs] = [winner.finishSeconds ?? 0, second.finishSeconds];
  if (theirs <= NEAR * ours)
    return `${goes}: it should finish in about ${formatSeconds(ours)}, and hardly sooner elsewhere.`;
  const causes = {
    waitSeconds: 'the queue is shorter',
    moveSeconds: 'its files take less time to move',
    runSeconds: 'the hosts are faster or more idle',
  };
  const lead = (key: keyof typeof causes) => second[key] - winner[key];
  const [chief = 'runSeconds'] = (Object.keys(causes) as (keyof typeof causes)[]).sort((a, b) => lead(b) - lead(a));
  return `${goes}: it should finish in ${formatSeconds(ours)}, against ${formatSeconds(theirs)} with ${called(second)}, as ${causes[chief]}.`;
}

/**
 * Of the domains that are about as good as the best, the home comes first. The others share the jobs by their free cores,
 * so that many homes with the same news do not all fill one. `draw`, from 0 to 1, decides that.
 */
export function chooseDomain(job: Errand, candidates: Candidate[], draw: number, at: number): DomainChoice {
  const conditions = partsOf(job.spec.require)
    .map(compileRequirement)
    .filter(({ variables }) => variables.every(({ name }) => SUMMARISED.test(name)));
  const speedOf = speedsAmong(candidates);
  const rows = candidates.map((candidate) => judge(candidate, job, conditions, speedOf));
  rows.sort((a, b) => (a.finishSeconds ?? Number.MAX_VALUE) - (b.finishSeconds ?? Number.MAX_VALUE));
  const soonest = rows[0]?.finishSeconds ?? -1;
  const near = rows.filter(
    ({ finishSeconds, reason }) => finishSeconds !== null && finishSeconds <= NEAR * soonest && !reason,
  );
  let left = draw * near.reduce((sum, { freeCores }) => sum + freeCores + 1, 0);
  const drawn = near.find(({ freeCores }) => {
    left -= freeCores + 1;
    return left < 0;
  });
  const winner = near.find(({ name }) => name === HOME_DOMAIN) ?? drawn ?? (soonest < 0 ? undefined : rows[0]);
  return {
    chosen: winner && !winner.reason ? winner.name : null,
    summary: explain(winner, rows),
    domains: rows.map(({ freeCores: _, ...row }) => row),
    isTimeAssumed: !job.predicted?.seconds,
    at,
  };
}
