// The application benchmarks that users register, and the plan that tells each agent what is due.
import { type Benchmark, LIMITS, MICRO_BENCHMARKS, maskSpec, RESERVED_LABEL, Refusal } from '@scansion/protocol';
import type { Database } from '../../store/database.ts';
import { readNamed, writeNamed } from '../../store/named-rows.ts';
import type { Hosts } from './hosts.ts';

const MICRO = 'micro';
const BUILT_IN: readonly string[] = [MICRO, ...MICRO_BENCHMARKS];

/** A round is the time at which a benchmark was defined or asked for. */
type Registered = Benchmark & { round: number };

export class Benchmarks {
  readonly #database: Database;
  readonly #hosts: Hosts;
  readonly #registered: Map<string, Registered>;

  private constructor(database: Database, hosts: Hosts, registered: Map<string, Registered>) {
    this.#database = database;
    this.#hosts = hosts;
    this.#registered = registered;
    hosts.on('joined', (name) => this.#sendPlan(name));
  }

  static async load(database: Database, hosts: Hosts): Promise<Benchmarks> {
    return new Benchmarks(database, hosts, await readNamed<Registered>(database, 'benchmarks'));
  }

  list(): Benchmark[] {
    return [...this.#registered.values()].map(({ round: _, ...benchmark }) => maskSpec(benchmark));
  }

  demand(name: string): void {
    if (this.#registered.has(name)) return;
    const fix = 'Register it with: scansion benchmark add NAME -- COMMAND';
    throw new Refusal('not-found', `There is no application benchmark "${name.slice(0, 200)}". ${fix}`);
  }

  /** One of the same name is replaced, and run again. */
  async add(benchmark: Benchmark): Promise<void> {
    const { name } = benchmark;
    if (BUILT_IN.includes(name)) throw new Refusal('conflict', `"${name}" is a micro benchmark. Choose another name.`);
    if (!this.#registered.has(name) && this.#registered.size >= LIMITS.benchmarks) {
      throw new Refusal(
        'too-large',
        `A pool has at most ${LIMITS.benchmarks} application benchmarks. Remove one first.`,
      );
    }
    const registered = { ...benchmark, round: Date.now() };
    await writeNamed(this.#database, 'benchmarks', name, registered);
    this.#registered.set(name, registered);
    for (const host of this.#hosts.all) this.#sendPlan(host.name);
  }

  async remove(name: string): Promise<void> {
    this.demand(name);
    await writeNamed(this.#database, 'benchmarks', name);
    this.#registered.delete(name);
    for (const host of this.#hosts.all) this.#sendPlan(host.name);
  }

  async repeat(asked: { name?: string | undefined; host?: string | undefined }): Promise<void> {
    const only = asked.name !== undefined && BUILT_IN.includes(asked.name) ? MICRO : asked.name;
    if (only !== undefined && only !== MICRO) this.demand(only);
    const names = only === undefined ? [MICRO, ...this.#registered.keys()] : [only];
    const fresh = Object.fromEntries(names.map((name) => [name, Date.now()]));
    for (const { name, rounds } of asked.host === undefined ? this.#hosts.all : [this.#hosts.find(asked.host)]) {
      await this.#hosts.set(name, { rounds: { ...rounds, ...fresh } });
      this.#sendPlan(name);
    }
  }

  #sendPlan(host: string): void {
    const rounds = new Map(Object.entries(this.#hosts.get(host)?.rounds ?? {}));
    const isReserved = this.#hosts.get(host)?.labels[RESERVED_LABEL] !== undefined;
    // A reserved host runs nobody's program unasked.
    const due = [...this.#registered.values()].filter(({ name }) => !isReserved || rounds.has(name));
    const applications = due.map((one) => ({
      ...one,
      round: Math.max(one.round, rounds.get(one.name) ?? 0),
    }));
    this.#hosts.link(host)?.plan({ microRound: rounds.get(MICRO) ?? 0, applications });
  }
}
