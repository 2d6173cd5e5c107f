import type { Host } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aHost, aJob, GiB, withJob } from './fixtures.ts';
import { Matchmaker, type Waiting } from './index.ts';

const SEEDED = { seed: 5, numRuns: 100 };

const jobSketch = fc.record({
  cores: fc.integer({ min: 1, max: 9 }),
  memoryBytes: fc.integer({ min: 1, max: 20 }).map((count) => count * GiB),
  coresFrom: fc.constantFrom('request', 'model'),
  memoryFrom: fc.constantFrom('request', 'model', 'retry'),
  require: fc.subarray(['has(labels.gpu)', 'host.jobs == 0', 'host.load < 0.2', 'host.idleSeconds > 20'], {
    maxLength: 1,
  }),
  peakBytes: fc.constantFrom(undefined, 2 * GiB, 10 * GiB),
  directory: fc.constantFrom(undefined, '/a', '/b'),
  rank: fc.constantFrom(null, '-host.freeCores', 'bench.float'),
});

const hostSketch = fc.record({
  cores: fc.integer({ min: 1, max: 8 }),
  memoryBytes: fc.constantFrom(8 * GiB, 16 * GiB),
  labels: fc.constantFrom({}, { gpu: 'yes' }),
  micro: fc.constantFrom({}, { float: 1 }, { float: 2 }),
});

const report = fc.record({
  state: fc.constantFrom('idle', 'idle', 'idle', 'busy', 'contact-lost'),
  draining: fc.constantFrom(false, false, false, true),
  load: fc.record({ cpu: fc.constantFrom(0, 0.3), memoryAvailableBytes: fc.constantFrom(3 * GiB, 12 * GiB, 99 * GiB) }),
});

const event = fc.oneof(
  { weight: 3, arbitrary: fc.record({ submit: jobSketch }) },
  fc.record({ end: fc.nat() }),
  fc.record({ cancel: fc.nat() }),
  fc.record({ forget: fc.nat() }),
  { weight: 2, arbitrary: fc.record({ join: hostSketch }) },
  fc.record({ host: fc.nat(), report }),
  fc.record({ host: fc.nat(), path: fc.constantFrom('/a', '/b'), problem: fc.constantFrom(null, 'gone', 'gone') }),
);

/** Does with the matchmaker what the server does. */
class Lab {
  readonly matchmaker = new Matchmaker();
  readonly hosts = new Map<string, Host>();
  #count = 0;

  set(host: Host | undefined): void {
    if (!host) return;
    this.hosts.set(host.name, host);
    this.matchmaker.setHost(host);
  }

  nth(index: number): Host | undefined {
    return [...this.hosts.values()][index % this.hosts.size];
  }

  submit(sketch: Parameters<typeof aJob>[1]): Waiting {
    const job = aJob(`job-${this.#count}`, sketch);
    this.matchmaker.enqueue(job, this.#count++);
    return job;
  }

  /** Returns the jobs that started. */
  startAll(at: number): Waiting[] {
    const started = [];
    for (let next = this.matchmaker.next(at); next; next = this.matchmaker.next(at)) {
      expect(this.matchmaker.explain(next.job, at)).toEqual(next.match);
      const host = this.hosts.get(next.match.chosen ?? '');
      expect(host).toMatchObject({ state: 'idle', draining: false });
      const { allocation, predicted } = next.job;
      const knownBytes = Math.min(allocation.memoryBytes, predicted?.memoryBytes?.expected ?? 0);
      expect(next.match.reserved?.memoryBytes).toBeGreaterThanOrEqual(knownBytes);
      this.matchmaker.remove(next.job.id);
      this.set(host && withJob(host, next.job));
      started.push(next.job);
    }
    return started;
  }
}

test('no host is over capacity, and explain() agrees with next(), whatever happens', () => {
  const property = fc.property(fc.array(event, { minLength: 30, maxLength: 60 }), (events) => {
    const lab = new Lab();
    for (const [second, event] of events.entries()) {
      const at = second * 1000;
      if ('submit' in event) lab.submit(event.submit);
      if ('join' in event) lab.set(aHost(`host-${second}`, event.join));
      if ('cancel' in event) lab.matchmaker.remove(`job-${event.cancel % 20}`);
      const host = lab.nth('end' in event ? event.end : 'forget' in event ? event.forget : (event.host ?? 0));
      if (host && 'end' in event) lab.set({ ...host, jobs: host.jobs.slice(1) });
      if (host && 'report' in event)
        lab.set({ ...host, ...event.report, load: { ...host.load, ...event.report.load } });
      if (host && 'path' in event) lab.matchmaker.setDirectory(event.path, host.name, event.problem);
      if (host && 'forget' in event && lab.hosts.delete(host.name)) lab.matchmaker.removeHost(host.name);
      lab.startAll(at);
      for (const { jobs, cores, memoryBytes } of lab.hosts.values()) {
        expect(jobs.reduce((sum, job) => sum + job.cores, 0)).toBeLessThanOrEqual(cores);
        expect(jobs.reduce((sum, job) => sum + job.memoryBytes, 0)).toBeLessThanOrEqual(memoryBytes);
      }
      for (const job of lab.matchmaker.head(99)) {
        const { chosen, hosts, summary } = lab.matchmaker.explain(job, at);
        expect([chosen, hosts.length]).toEqual([null, lab.hosts.size]);
        const text = [summary, ...hosts.flatMap(({ reasons }) => reasons)].join();
        expect(text).not.toMatch(/undefined|NaN|Infinity|\(\)/);
      }
    }
  });
  fc.assert(property, SEEDED);
});

test('a large job starts under an endless stream of small ones', () => {
  const hosts = fc.array(hostSketch, { minLength: 1, maxLength: 4 });
  const lifetimes = fc.infiniteStream(fc.integer({ min: 1, max: 5 }));
  const property = fc.property(hosts, fc.nat(), fc.boolean(), lifetimes, (sketches, pick, byMemory, lifetime) => {
    const lab = new Lab();
    for (const [index, sketch] of sketches.entries()) lab.set(aHost(`host-${index}`, sketch));
    const endsAt = new Map<string, number>();
    let large: Waiting | undefined;
    for (let tick = 0; tick < 40 && !endsAt.has(large?.id ?? ''); tick++) {
      const { cores, memoryBytes } = lab.nth(pick) ?? {};
      if (tick === 3) large = lab.submit(byMemory ? { memoryBytes } : { cores });
      while (lab.matchmaker.queueLength < 34) lab.submit({});
      // Jobs end one at a time, so that a host is never found empty by luck.
      for (const id of [undefined, ...endsAt.keys()].filter((id) => !id || endsAt.get(id) === tick)) {
        for (const host of lab.hosts.values()) lab.set({ ...host, jobs: host.jobs.filter((job) => job.id !== id) });
        for (const job of lab.startAll(tick)) endsAt.set(job.id, tick + lifetime.next().value);
      }
      if (tick < 3) for (const { id } of lab.matchmaker.head(99)) lab.matchmaker.remove(id);
    }
    expect(endsAt.has(large?.id ?? '')).toBe(true);
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});
