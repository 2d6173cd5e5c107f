// Many domains, simulated. Each has a real matchmaker, and a job that may leave is placed by the real chooser, from the
// summaries that its home was last sent. Beside that, the same jobs stay at home, or go to a domain drawn at random.
import { type DomainOffer, formatNumber, formatSeconds, HOME_DOMAIN, type Host } from '@scansion/protocol';
import { chooseDomain, type Errand, hasMoved, summariseDomain } from '../packages/pool/src/domains/index.ts';
import { aHost, aJob, GiB, withJob } from '../packages/pool/src/match/fixtures.ts';
import { Matchmaker } from '../packages/pool/src/match/index.ts';
import { seeded } from './statistics.ts';

const STEP_SECONDS = 5;
const ARRIVAL_SECONDS = 900;
/** The rest of the hosts are taken by work that outlasts the simulation. */
const FREE_SHARE = 0.1;
/** What the jobs ask for, as a share of what the free hosts could do while the jobs arrive. */
const LOAD = 0.7;
const MEAN_JOB = { seconds: 400, cores: 12 };
const CORES = 16;
const POLICIES = ['matched', 'local', 'random'] as const;

interface Job extends Errand {
  home: number;
  atSeconds: number;
  /** On a host of average speed. The prediction is off by up to a third. */
  seconds: number;
}

class Domain {
  readonly matchmaker = new Matchmaker();
  readonly hosts = new Map<string, Host>();
  readonly speeds = new Map<string, number>();
  readonly bytesPerSecond: number;
  readonly jobs = new Map<string, Job>();
  waitingCores = 0;
  isChanged = true;
  /** What its peers were last sent, and what those were sent since that have sent it a job. */
  published: DomainOffer | undefined;
  readonly answered = new Map<number, DomainOffer>();
  #summary: DomainOffer | undefined;

  constructor(index: number, hostCount: number, random: () => number) {
    const ownSpeed = 0.6 + 0.8 * random();
    this.bytesPerSecond = 2 ** 20 * 10 ** (1 + random());
    for (let at = 0; at < hostCount; at++) {
      const speed = ownSpeed * (random() < 0.5 ? 0.85 : 1.15);
      const jobs = at < FREE_SHARE * hostCount ? [] : [{ id: '', name: '', cores: CORES, memoryBytes: GiB }];
      const micro = { float: 2e9 * speed, integer: 3e9 * speed, memory: 1e10 * speed };
      const host = aHost(`d${index}-${at}`, { cores: CORES, memoryBytes: 64 * GiB, micro, jobs });
      this.speeds.set(host.name, speed);
      this.set(host);
    }
  }

  set(host: Host): void {
    this.hosts.set(host.name, host);
    this.matchmaker.setHost(host);
    [this.isChanged, this.#summary] = [true, undefined];
  }

  enqueue(job: Job, position: number): void {
    this.jobs.set(job.id, job);
    this.matchmaker.enqueue(job, position);
    this.waitingCores += job.allocation.cores;
    [this.isChanged, this.#summary] = [true, undefined];
  }

  get summary(): DomainOffer {
    const expected = [...this.jobs.values()].map(({ predicted }) => predicted?.seconds?.expected ?? 0);
    const typicalSeconds = expected.reduce((sum, seconds) => sum + seconds, 0) / expected.length || null;
    this.#summary ??= summariseDomain(
      [{ launcher: 'pool', hosts: [...this.hosts.values()], waitingCores: this.waitingCores, typicalSeconds }],
      null,
    );
    return this.#summary;
  }
}

/** A few homes submit most of the jobs: the busiest tenth about half. */
function drawJobs(domainCount: number, hostCount: number, random: () => number): Job[] {
  const capacity = domainCount * hostCount * FREE_SHARE * CORES * ARRIVAL_SECONDS;
  const count = Math.round((LOAD * capacity) / MEAN_JOB.seconds / MEAN_JOB.cores);
  return Array.from({ length: count }, (_, at) => {
    const seconds = 30 - (MEAN_JOB.seconds - 30) * Math.log(1 - random());
    const expected = seconds * (2 / 3 + (2 / 3) * random());
    const job = aJob(`job-${at}`, { cores: random() < 0.5 ? CORES / 2 : CORES, secondsByHost: [] });
    const predicted = job.predicted && { ...job.predicted, seconds: { expected, low: expected, high: expected } };
    const home = Math.floor(domainCount * random() ** 3);
    return {
      ...job,
      predicted,
      seconds,
      home,
      atSeconds: (at * ARRIVAL_SECONDS) / count,
      sentBytes: 2 ** 20 * 10 ** (3 * random()),
    };
  });
}

export function simulateDomains(policy: (typeof POLICIES)[number], domainCount: number, hostCount: number, seed = 1) {
  const random = seeded(seed);
  const domains = Array.from({ length: domainCount }, (_, index) => new Domain(index, hostCount, random));
  const jobs = drawJobs(domainCount, hostCount, random);
  const due = new Map<number, (() => void)[]>();
  const later = (seconds: number, work: () => void) => {
    const step = Math.ceil(seconds / STEP_SECONDS);
    if (!due.get(step)?.push(work)) due.set(step, [work]);
  };
  const bytesPerSecond = (a: number, b: number) =>
    Math.min(domains[a]?.bytesPerSecond ?? 0, domains[b]?.bytesPerSecond ?? 0);
  /** By home and domain, the cores of the jobs whose files are on their way. */
  const moving = domains.map(() => domains.map(() => 0));
  const messages = { offers: 0, jobs: 0 };
  const times: number[] = [];
  let [nowSeconds, position, lastSeconds] = [0, 0, 0];

  function place(domain: Domain): void {
    for (let next = domain.matchmaker.next(0); next; next = domain.matchmaker.next(0)) {
      const [job, name] = [domain.jobs.get(next.job.id) as Job, next.match.chosen ?? ''];
      domain.matchmaker.remove(job.id);
      domain.waitingCores -= job.allocation.cores;
      domain.set(withJob(domain.hosts.get(name) as Host, job));
      const endSeconds = nowSeconds + job.seconds / (domain.speeds.get(name) ?? 1);
      times.push(endSeconds - job.atSeconds);
      lastSeconds = Math.max(lastSeconds, endSeconds);
      later(endSeconds, () => {
        const host = domain.hosts.get(name) as Host;
        domain.jobs.delete(job.id);
        domain.set({ ...host, jobs: host.jobs.filter(({ id }) => id !== job.id) });
        place(domain);
      });
    }
  }

  function choose(job: Job): number {
    if (policy !== 'matched') return policy === 'local' ? job.home : Math.floor(random() * domainCount);
    const candidates = domains.map((domain, at) => {
      if (at === job.home) return { name: HOME_DOMAIN, offer: domain.summary, sentCores: 0, link: null };
      const link = { bytesPerSecond: bytesPerSecond(job.home, at), roundTripSeconds: 0.05 };
      return {
        name: String(at),
        offer: domain.answered.get(job.home) ?? domain.published ?? null,
        sentCores: moving[job.home]?.[at] ?? 0,
        link,
      };
    });
    const { chosen } = chooseDomain(job, candidates, random(), 0);
    return chosen === HOME_DOMAIN || chosen === null ? job.home : Number(chosen);
  }

  function submit(job: Job): void {
    const at = choose(job);
    const [domain, row = []] = [domains[at] as Domain, moving[job.home]];
    const arrive = () => {
      domain.enqueue(job, position++);
      place(domain);
    };
    if (at === job.home) return void arrive();
    // The job, and the answer with a fresh offer.
    messages.jobs += 2;
    row[at] = (row[at] ?? 0) + job.allocation.cores;
    later(nowSeconds + job.sentBytes / bytesPerSecond(job.home, at), () => {
      row[at] = (row[at] ?? 0) - job.allocation.cores;
      arrive();
      if (policy === 'matched') domain.answered.set(job.home, domain.summary);
    });
  }

  function publish(domain: Domain): void {
    if (!domain.isChanged) return;
    domain.isChanged = false;
    const { summary, published } = domain;
    const isNews = !published || hasMoved(published, summary);
    if (isNews)
      [domain.published, messages.offers] = [summary, messages.offers + domainCount - 1 - domain.answered.size];
    for (const [home, had] of domain.answered) {
      if (!isNews && !hasMoved(had, summary)) continue;
      messages.offers++;
      if (isNews) domain.answered.delete(home);
      else domain.answered.set(home, summary);
    }
  }

  for (const job of jobs) later(job.atSeconds, () => submit(job));
  for (let step = 0; times.length < jobs.length; step++) {
    nowSeconds = step * STEP_SECONDS;
    if (policy === 'matched') for (const domain of domains) publish(domain);
    for (const work of due.get(step) ?? []) work();
  }
  times.sort((a, b) => a - b);
  const meanSeconds = times.reduce((sum, seconds) => sum + seconds) / times.length;
  const offerBytes = JSON.stringify(domains[0]?.summary).length;
  return {
    policy,
    jobs: jobs.length,
    meanSeconds,
    p95Seconds: times[Math.floor(0.95 * times.length)] ?? 0,
    lastSeconds,
    ...{ messages, offerBytes },
  };
}

export async function domains([domainCount = '100', hostCount = '1000', seed = '1', only]: string[]) {
  const rows = POLICIES.filter((policy) => policy === (only ?? policy)).map((policy) =>
    simulateDomains(policy, Number(domainCount), Number(hostCount), Number(seed)),
  );
  const lines = rows.map(({ policy, meanSeconds, p95Seconds, lastSeconds, messages }) => {
    const [mean, p95, last] = [meanSeconds, p95Seconds, lastSeconds].map(formatSeconds);
    return `${policy}: a job finishes in ${mean} (95th percentile ${p95}), the last after ${last}; ${formatNumber(messages.offers)} offers and ${formatNumber(messages.jobs)} messages for jobs`;
  });
  return {
    figures: rows,
    lines: [
      `${domainCount} domains of ${hostCount} hosts, ${rows[0]?.jobs} jobs. An offer is ${rows[0]?.offerBytes} bytes.`,
      ...lines,
    ],
  };
}
