// What a domain tells others of its hosts. Its size grows with the kinds of host, and not with their number.
import {
  type DomainOffer,
  freeOn,
  type Host,
  type HostGroup,
  isInTouch,
  isOpen,
  LIMITS,
  type OfferedQueue,
  ownerCoresOf,
} from '@scansion/protocol';
import { GROUP_OF_LEVEL } from '../match/variables.ts';

/** Hosts of a group differ by less than this in speed, and in memory. */
const STEP = 1.25;
/** A figure is sent again when it has moved by this share of what there is. */
const DEAD_BAND = 0.1;

export type QueueState = Omit<OfferedQueue, 'groups'> & { hosts: Host[] };

const total = <Item>(items: Item[], amountOf: (item: Item) => number) =>
  items.reduce((sum, item) => sum + amountOf(item), 0);
const most = <Item>(items: Item[], amountOf: (item: Item) => number) =>
  items.reduce((all, item) => Math.max(all, amountOf(item)), 0);
const stepOf = (amount: number) => Math.round(Math.log(amount) / Math.log(STEP));

const scoresOf = ({ benchmarks }: Host) =>
  benchmarks.results.flatMap(({ name, level, score }): [string, number][] =>
    score ? [[`${GROUP_OF_LEVEL[level]}.${name}`, score]] : [],
  );

function kindOf(host: Host): string {
  const float = host.benchmarks.results.find(({ name }) => name === 'float')?.score;
  return JSON.stringify([
    host.arch,
    host.cores,
    host.gpus,
    stepOf(host.memoryBytes),
    float && stepOf(float),
    host.labels,
  ]);
}

function groupOf(hosts: [Host, ...Host[]]): HostGroup {
  const [{ arch, cores, gpus, labels }] = hosts;
  const logs = new Map<string, number[]>();
  for (const [name, score] of hosts.flatMap(scoresOf))
    if (!logs.get(name)?.push(Math.log(score))) logs.set(name, [Math.log(score)]);
  const means = [...logs].map(([name, all]) => [
    name,
    Number(Math.exp(total(all, Number) / all.length).toPrecision(3)),
  ]);
  const open = hosts.filter(isOpen);
  const free = open.map(freeOn).filter((room) => room.cores > 0);
  return {
    count: hosts.length,
    ...{ arch, cores, labels: Object.fromEntries(Object.entries(labels).slice(0, LIMITS.labels)) },
    memoryBytes: most(hosts, (host) => host.memoryBytes),
    scores: Object.fromEntries(means),
    idleness: Math.round(100 * (1 - total(open, ({ load }) => load.cpu) / (open.length || 1))) / 100,
    openCores: total(open, (host) => host.cores - ownerCoresOf(host)),
    freeCores: total(free, (room) => room.cores),
    mostFreeCores: most(free, (room) => room.cores),
    mostFreeBytes: most(free, (room) => room.memoryBytes),
    ...(gpus && { gpus, mostFreeGpus: most(free, (room) => room.gpus ?? 0) }),
  };
}

/** Of more kinds than an offer holds, those with the most cores are kept. */
export function summariseDomain(queues: QueueState[], limit: DomainOffer['limit']): DomainOffer {
  const summarised = queues.map(({ hosts, ...queue }) => {
    const kinds = new Map<string, [Host, ...Host[]]>();
    for (const host of hosts.filter((each) => isInTouch(each) && !each.draining)) {
      const kind = kindOf(host);
      if (!kinds.get(kind)?.push(host)) kinds.set(kind, [host]);
    }
    const groups = [...kinds.values()].map(groupOf).sort((a, b) => b.count * b.cores - a.count * a.cores);
    return { ...queue, groups: groups.slice(0, LIMITS.offeredGroups) };
  });
  return { queues: summarised.filter(({ groups }) => groups.length > 0), limit };
}

/** Whether there is some, or none, always matters. */
const differ = (a: number, b: number, scale: number) => a > 0 !== b > 0 || Math.abs(a - b) > DEAD_BAND * scale;

function hasQueueMoved(before: OfferedQueue, now: OfferedQueue): boolean {
  const kinds = ({ launcher, groups }: OfferedQueue) =>
    JSON.stringify([
      launcher,
      groups.map(({ count, arch, cores, labels, scores, gpus, mostFreeGpus }) => [
        count,
        arch,
        cores,
        labels,
        scores,
        gpus,
        mostFreeGpus,
      ]),
    ]);
  if (kinds(before) !== kinds(now)) return true;
  const size = total(now.groups, ({ count, cores }) => count * cores);
  const moved = (measure: (groups: HostGroup[]) => number, scale: number) =>
    differ(measure(before.groups), measure(now.groups), scale);
  return (
    differ(before.waitingCores, now.waitingCores, Math.max(size, before.waitingCores)) ||
    moved((groups) => total(groups, ({ freeCores }) => freeCores), size) ||
    moved((groups) => total(groups, ({ openCores }) => openCores), size) ||
    moved((groups) => total(groups, (group) => group.idleness * group.count * group.cores), size) ||
    moved((groups) => most(groups, ({ mostFreeCores }) => mostFreeCores), 2 * most(now.groups, ({ cores }) => cores)) ||
    moved(
      (groups) => most(groups, ({ mostFreeBytes }) => mostFreeBytes),
      2 * most(now.groups, ({ memoryBytes }) => memoryBytes),
    )
  );
}

/** Whether a peer that has the first must be sent the second. */
export function hasMoved(before: DomainOffer, now: DomainOffer): boolean {
  if (before.limit?.freeCores !== now.limit?.freeCores || before.queues.length !== now.queues.length) return true;
  return now.queues.some((queue, at) => hasQueueMoved(before.queues[at] ?? queue, queue));
}
