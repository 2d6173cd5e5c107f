// The pool's hosts: what each agent last said, and the way to those that are in touch.
import { EventEmitter } from 'node:events';
import {
  type BenchmarkPlan,
  type BenchmarkReport,
  type Host,
  type Inputs,
  isInTouch,
  type Join,
  type LaunchOrder,
  LIMITS,
  type LoadReport,
  Refusal,
} from '@scansion/protocol';
import { log } from '../../log.ts';
import type { Database } from '../../store/database.ts';
import { readNamed, writeNamed } from '../../store/named-rows.ts';

export interface AgentLink {
  /** Each rejects with a Refusal if the agent does not answer in time. */
  ready(): Promise<unknown>;
  launch(order: LaunchOrder): Promise<unknown>;
  /** For each path, why the agent cannot enter it, or null. */
  directories(paths: string[]): Promise<(string | null)[]>;
  inputs(command: string[], directory: string | null): Promise<Inputs | undefined>;
  overhead(cpuSeconds: number): void;
  plan(plan: BenchmarkPlan): void;
  drop(): void;
}

/** The `state` column of `hosts`. Its load is as of the last time that anything else changed. */
export interface KnownHost extends Omit<Host, 'jobs'> {
  agent: string;
  /** By benchmark, when it was last asked for on this host. */
  rounds: Record<string, number>;
}

export class Hosts extends EventEmitter<{ changed: [name: string]; joined: [name: string] }> {
  hasJobs = (_name: string) => false;
  readonly #database: Database;
  readonly #known: Map<string, KnownHost>;
  readonly #links = new Map<string, AgentLink>();

  private constructor(database: Database, known: Map<string, KnownHost>) {
    super();
    this.#database = database;
    this.#known = known;
  }

  static async load(database: Database): Promise<Hosts> {
    const known = await readNamed<KnownHost>(database, 'hosts');
    for (const host of [...known.values()].filter(isInTouch)) {
      Object.assign(host, { state: 'contact-lost', stateSinceAt: Date.now() });
    }
    return new Hosts(database, known);
  }

  get all(): KnownHost[] {
    return [...this.#known.values()];
  }

  get(name: string): KnownHost | undefined {
    return this.#known.get(name);
  }

  find(name: string): KnownHost {
    const host = this.#known.get(name);
    if (host) return host;
    throw new Refusal('not-found', `The pool has no host "${name.slice(0, 200)}". "scansion hosts" lists them.`);
  }

  link(name: string): AgentLink | undefined {
    return this.#links.get(name);
  }

  async join({ agent, facts, report, benchmarks }: Join, link: AgentLink): Promise<void> {
    const { name } = facts;
    const [old, oldLink] = [this.#known.get(name), this.#links.get(name)];
    if (old && oldLink && old.agent !== agent) {
      const fix = 'Choose another name with --name, or stop that agent first.';
      throw new Refusal('conflict', `The name "${name}" is taken by an agent on ${old.machine}. ${fix}`);
    }
    if (!old && this.#known.size >= LIMITS.hosts) {
      const fix = 'Remove one that has gone with: scansion drain --forget HOST';
      throw new Refusal('too-large', `A pool has at most ${LIMITS.hosts} hosts. ${fix}`);
    }
    const now = Date.now();
    const { draining = false, rounds = {} } = old ?? {};
    const heard = {
      state: report.state,
      stateSinceAt: now,
      lastHeardAt: now,
      ...this.#withOwnCards(name, report.load),
      reports: report.counts,
    };
    this.#known.set(name, { ...facts, ...heard, agent, benchmarks, draining, rounds });
    this.#links.set(name, link);
    // An agent often dials again before its old connection is seen to be dead.
    if (oldLink !== link) oldLink?.drop();
    this.emit('changed', name);
    this.emit('joined', name);
    await this.#save(name);
  }

  hearLoad(name: string, { load, state, counts }: LoadReport): void {
    this.#change(name, { ...this.#withOwnCards(name, load), state, reports: counts, lastHeardAt: Date.now() });
  }

  hearBenchmarks(name: string, benchmarks: BenchmarkReport): void {
    this.#change(name, { benchmarks, lastHeardAt: Date.now() });
    this.#saveSoon(name);
  }

  part(name: string, link: AgentLink, state: 'offline' | 'contact-lost'): void {
    if (this.#links.get(name) !== link) return;
    this.#links.delete(name);
    this.#change(name, { state });
    this.#saveSoon(name);
  }

  /** For what an operator sets. Nothing changes unless it is stored. */
  async set(name: string, changes: Partial<Pick<KnownHost, 'draining' | 'rounds'>>): Promise<void> {
    await writeNamed(this.#database, 'hosts', name, { ...this.find(name), ...changes });
    this.#change(name, changes);
  }

  /** Tells the agents of one machine of CPU time that the pool has spent there, outside them and their jobs. */
  addOverhead({ bootId, cpuSeconds }: { bootId: string; cpuSeconds: number }): void {
    for (const [name, link] of this.#links) {
      if (bootId && this.#known.get(name)?.kernel?.bootId === bootId) link.overhead(cpuSeconds);
    }
  }

  demandGone(name: string): void {
    if (!isInTouch(this.find(name))) return;
    throw new Refusal('conflict', `The agent of ${name} is still running. Stop it first.`);
  }

  async forget(name: string): Promise<void> {
    this.demandGone(name);
    this.#known.delete(name);
    this.emit('changed', name);
    await this.#save(name);
  }

  /** Where agents share a machine, a card is only one's: the first's, until that has stopped and its jobs have ended. */
  #withOwnCards(name: string, load: Host['load']): Pick<Host, 'load' | 'gpus'> {
    if (!load.cards) return { load };
    const others = this.all.filter(
      (host) => host.load.cards && host.name !== name && (host.state !== 'offline' || this.hasJobs(host.name)),
    );
    const taken = new Set(others.flatMap((host) => host.load.cards?.map(({ uuid }) => uuid)));
    const cards = load.cards.filter(({ uuid }) => !taken.has(uuid));
    return { load: { ...load, cards }, gpus: cards.length };
  }

  #change(name: string, changes: Partial<KnownHost>): void {
    const old = this.#known.get(name);
    if (!old) return;
    const stateSinceAt = (changes.state ?? old.state) === old.state ? old.stateSinceAt : Date.now();
    this.#known.set(name, { ...old, ...changes, stateSinceAt });
    this.emit('changed', name);
  }

  #save(name: string): Promise<void> {
    return writeNamed(this.#database, 'hosts', name, this.#known.get(name));
  }

  /** The agent says it all again when it next joins. */
  #saveSoon(name: string): void {
    this.#save(name).catch((error) => {
      if (!(error instanceof Refusal)) log.warn({ host: name, err: error }, 'Could not store a host');
    });
  }
}
