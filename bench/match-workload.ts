// A seeded pool and queue. Every job has a size of its own, so none can share another's work.
import type { Host } from '@scansion/protocol';
import { aHost, aJob, GiB } from '../packages/pool/src/match/fixtures.ts';
import type { Waiting } from '../packages/pool/src/match/index.ts';
import { seeded } from './statistics.ts';

export class Workload {
  readonly random: () => number;
  #jobCount = 0;
  readonly #hostCount: number;

  constructor(seed: number, hostCount: number) {
    this.random = seeded(seed);
    this.#hostCount = hostCount;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.random() * items.length)] as Item;
  }

  host(index: number): Host {
    const cores = this.pick([4, 8, 8, 16, 32, 64]);
    const speed = 0.5 + this.random();
    const host = aHost(`host-${index}`, {
      cores,
      memoryBytes: cores * this.pick([2, 4, 8]) * GiB,
      arch: this.pick(['x86_64', 'x86_64', 'x86_64', 'aarch64']),
      labels: { room: `r${index % 20}`, ...(this.random() < 0.2 && { gpu: 'yes' }) },
      draining: this.random() < 0.02,
      micro:
        this.random() < 0.95 ? { float: 2e9 * speed, integer: 3e9 * speed, memory: 1e10 * (0.5 + this.random()) } : {},
      app: this.random() < 0.6 ? { solve: 300 * speed * (0.8 + 0.4 * this.random()) } : {},
    });
    return this.report(host, this.random() < 0.15 ? 'busy' : 'idle');
  }

  /** The host with a new load. */
  report(host: Host, state = host.state): Host {
    const cpu = (state === 'busy' ? 0.5 : 0) + 0.3 * this.random() ** 3;
    const unreservedBytes = host.jobs.reduce((left, job) => left - job.memoryBytes, host.memoryBytes);
    const memoryAvailableBytes = Math.max(0, unreservedBytes - host.memoryBytes * 0.1 * this.random());
    return { ...host, state, load: { ...host.load, cpu, memoryAvailableBytes } };
  }

  job(): Waiting {
    const cores = this.pick([1, 1, 1, 2, 2, 4, 4, 8, 16, 32]);
    const requirement = this.pick([
      ...[null, null, null, null],
      'labels.gpu == "yes"',
      'host.arch == "x86_64" && host.memoryBytes >= 32 * GiB',
      `bench.float > ${(1 + 2 * this.random()).toFixed(2)}e9`,
      `labels.room == "r${Math.floor(21 * this.random())}" || has(labels.gpu)`,
      `host.load < ${(0.05 + 0.2 * this.random()).toFixed(2)} && app.solve > 200`,
    ]);
    const pastRun = () => ({
      host: `host-${Math.floor(this.random() * this.#hostCount)}`,
      seconds: 60 + this.random(),
    });
    return aJob(`job-${this.#jobCount++}`, {
      name: this.pick(['solve', 'render', 'build']),
      cores: this.random() < 0.01 ? 128 : cores,
      memoryBytes: Math.round(cores * (0.25 + 3 * this.random()) * GiB),
      memoryFrom: this.pick(['request', 'model'] as const),
      require: requirement === null ? [] : [requirement],
      rank: this.pick([null, null, null, 'bench.memory', 'host.freeCores * host.idleness', 'app.solve']),
      ...(this.random() < 0.3 && { secondsByHost: [pastRun(), pastRun(), pastRun()] }),
    });
  }
}
