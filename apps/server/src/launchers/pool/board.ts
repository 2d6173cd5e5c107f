// Keeps the matchmaker in step with the hosts and the jobs. Whatever it holds can be rebuilt from those two.
import { EventEmitter } from 'node:events';
import { Matchmaker, type Waiting } from '@scansion/pool/match';
import type { Host, Match } from '@scansion/protocol';
import { trackerOf } from '../../jobs/launcher-hooks.ts';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Snapshot } from '../../jobs/snapshot.ts';
import type { Placement } from '../../store/records.ts';
import type { Hosts } from './hosts.ts';

type Reservation = Host['jobs'][number];

function waitingOf({ job: { id, submission }, pool }: Snapshot): Waiting | undefined {
  if (!submission) return undefined;
  const { spec, allocation, predicted } = submission;
  return { id, spec, allocation, predicted, directory: spec.directory ?? pool?.from ?? null };
}

export class Board extends EventEmitter<{ changed: [] }> {
  readonly #matchmaker = new Matchmaker();
  readonly #ledger: Ledger;
  readonly #hosts: Hosts;
  readonly #waiting = new Map<string, Waiting>();
  readonly #hostOf = new Map<string, string>();
  readonly #reserved = new Map<string, Map<string, Reservation>>();
  /** Decided, but not yet in the ledger. */
  readonly #claimed = new Map<string, Placement>();

  constructor(ledger: Ledger, hosts: Hosts) {
    super();
    this.#ledger = ledger;
    this.#hosts = hosts;
    for (const { name } of hosts.all) this.#syncHost(name);
    for (const id of [...ledger.running.keys(), ...ledger.queued.keys()]) this.#syncJob(id);
    hosts.hasJobs = (name) => this.jobsOn(name).length > 0;
    hosts.on('changed', (name) => this.#syncHost(name));
    ledger.on('changed', ({ id, moved }) => this.#syncJob(id, moved));
  }

  host(name: string): Host {
    const { agent: _agent, rounds: _rounds, ...host } = this.#hosts.find(name);
    return { ...host, jobs: this.jobsOn(name) };
  }

  get hosts(): Host[] {
    return this.#hosts.all.map(({ name }) => this.host(name)).sort((a, b) => a.name.localeCompare(b.name));
  }

  jobsOn(host: string): Reservation[] {
    return [...(this.#reserved.get(host)?.values() ?? [])];
  }

  head(count: number): Waiting[] {
    return this.#matchmaker.head(count);
  }

  next(): { job: Waiting; match: Match } | undefined {
    return this.#matchmaker.next(Date.now());
  }

  explain(job: Waiting): Match {
    return this.#matchmaker.explain(job, Date.now());
  }

  /** Undefined unless the job waits for a host. */
  waiting(id: string): Waiting | undefined {
    return this.#waiting.get(id);
  }

  get queueLength(): number {
    return this.#waiting.size;
  }

  /** Those of the jobs that wait. */
  get wantedDirectories(): Set<string> {
    return new Set([...this.#waiting.values()].flatMap(({ directory }) => directory ?? []));
  }

  /** Says why a host cannot enter a directory, or with null that it can. */
  setDirectory(path: string, host: string, problem: string | null): void {
    if (this.#matchmaker.setDirectory(path, host, problem)) this.emit('changed');
  }

  forgetDirectory(path: string): void {
    this.#matchmaker.forgetDirectory(path);
  }

  /** Takes the job out of the queue and reserves its room, until `release`. By then the ledger has the last word. */
  claim(id: string, placement: Placement): { release(): void } {
    this.#claimed.set(id, placement);
    this.#syncJob(id);
    return {
      release: () => {
        this.#claimed.delete(id);
        this.#syncJob(id, true);
      },
    };
  }

  #syncJob(id: string, hasMoved = false): void {
    const snapshot = this.#ledger.active(id);
    if (trackerOf(snapshot?.pool)) return;
    const placement = snapshot && (this.#claimed.get(id) ?? snapshot.pool?.placement);
    const waiting = snapshot && !placement ? waitingOf(snapshot) : undefined;
    const [oldHost, wasWaiting] = [this.#hostOf.get(id), this.#waiting.has(id)];
    if (oldHost === placement?.host && wasWaiting === (waiting !== undefined)) {
      if (hasMoved && snapshot?.pool) this.emit('changed');
      return;
    }
    this.#waiting.delete(id);
    this.#hostOf.delete(id);
    if (wasWaiting) this.#matchmaker.remove(id);
    if (oldHost !== undefined) {
      this.#reserved.get(oldHost)?.delete(id);
      this.#syncHost(oldHost);
    }
    if (snapshot && waiting) {
      this.#waiting.set(id, waiting);
      this.#matchmaker.enqueue(waiting, snapshot.head.key);
    }
    if (snapshot && placement) {
      const { host, cores, memoryBytes, gpus, cards } = placement;
      this.#hostOf.set(id, host);
      const reservations = this.#reserved.get(host) ?? new Map<string, Reservation>();
      this.#reserved.set(
        host,
        reservations.set(id, {
          id,
          name: snapshot.job.name,
          cores,
          memoryBytes,
          ...(gpus && { gpus, cards: cards?.map(({ uuid }) => uuid) }),
        }),
      );
      this.#syncHost(host);
    }
    this.emit('changed');
  }

  #syncHost(name: string): void {
    if (this.#hosts.get(name)) this.#matchmaker.setHost(this.host(name));
    else this.#matchmaker.removeHost(name);
    this.emit('changed');
  }
}
