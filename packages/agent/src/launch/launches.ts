// The agent's jobs: it starts each once, follows it also after a restart, and tells the server of its end.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ProcessIdentity } from '@scansion/procfs';
import { formatCommand, maskCommand, messageOf, Refusal, unwrap } from '@scansion/protocol';
import type { LaunchEnd, LaunchOrder } from '@scansion/protocol/schemas';
import { removeCgroup, spoolPath } from '@scansion/starter/system';
import type { Link } from '../link.ts';
import type { Offer } from '../offer.ts';
import type { Surroundings } from '../surroundings.ts';
import type { Enforcer } from './enforcer.ts';
import { Launch } from './launch.ts';
import { LaunchFiles } from './records.ts';

const ANSWER_MS = 15_000;
const TIDY_MS = 3600 * 1000;
/** A spool that the server keeps refusing must not keep the job's room taken for ever. */
const MOST_DELIVERIES = 20;

export interface LaunchesOptions {
  stateDirectory: string;
  offer: Offer;
  enforcer: Enforcer;
  surroundings: Surroundings;
  joined(): Link['joined'];
}

export class Launches {
  readonly #options: LaunchesOptions;
  readonly #directory: string;
  readonly #open = new Map<string, Launch>();
  readonly #deliveries = new WeakMap<Launch, number>();
  #isReporting = false;
  #tidiedAtMs = -Infinity;

  constructor(options: LaunchesOptions) {
    this.#options = options;
    this.#directory = join(options.stateDirectory, 'launches');
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    for (const files of LaunchFiles.listOpen(this.#directory)) {
      const record = files.load();
      if (record) this.#open.set(files.starter, new Launch(files, record));
    }
    this.look();
  }

  get runningCount(): number {
    return [...this.#open.values()].filter((launch) => launch.isRunning).length;
  }

  get starters(): ProcessIdentity[] {
    return [...this.#open.values()].flatMap(({ holder, end }) => (holder && !end ? holder : []));
  }

  /** An order that has been carried out, however long ago, is done. One that throws has not run, and may come again. */
  launch(order: LaunchOrder): void {
    const { offer, enforcer, surroundings } = this.#options;
    if (![order.job, order.starter].every((id) => /^[\w.-]{1,80}$/.test(id))) {
      throw new Refusal('bad-input', 'The order has no valid job and starter ids.');
    }
    let launch = this.#open.get(order.starter);
    if (!launch) {
      const files = new LaunchFiles(this.#directory, order.starter);
      if (files.readHolder()) return;
      const record = { order, host: offer.facts.name, cpus: offer.cpus, cgroups: enforcer.cgroupsFor(order) };
      files.save(record);
      launch = new Launch(files, record);
      this.#open.set(order.starter, launch);
    }
    if (launch.start(surroundings, () => this.look())) {
      surroundings.tell(`Job ${order.job} starts: ${formatCommand(maskCommand(order.command)).slice(0, 200)}`);
    }
  }

  /** Call each second, and on joining. */
  look(): void {
    const { enforcer, surroundings } = this.#options;
    const isOpen = (starter: string) => this.#open.has(starter) && !this.#open.get(starter)?.end;
    for (const launch of this.#open.values()) {
      if (!launch.look()) continue;
      const status = launch.end?.exitCode ?? null;
      surroundings.tell(`Job ${launch.record.order.job} has ended${status === null ? '' : ` with status ${status}`}.`);
      // An earlier agent may have made them somewhere else.
      for (const { path } of launch.record.cgroups) removeCgroup(path);
      enforcer.sweep(isOpen);
    }
    if (performance.now() - this.#tidiedAtMs > TIDY_MS) {
      this.#tidiedAtMs = performance.now();
      enforcer.sweep(isOpen);
      LaunchFiles.prune(this.#directory, (starter) => this.#open.get(starter)?.holder !== undefined);
    }
    void this.#reportEnds();
  }

  async #reportEnds(): Promise<void> {
    if (this.#isReporting) return;
    this.#isReporting = true;
    try {
      for (const launch of this.#open.values()) if (launch.end) await this.#report(launch, launch.end);
    } finally {
      this.#isReporting = false;
    }
  }

  /** What is not answered now is sent again at the next look. */
  async #report(launch: Launch, end: LaunchEnd): Promise<void> {
    const { surroundings } = this.#options;
    const joined = this.#options.joined();
    if (!joined) return;
    const spool = spoolPath(surroundings.spoolDirectory, end);
    if (existsSync(spool)) {
      await surroundings.deliverLeftovers(joined.endpoint);
      const deliveries = (this.#deliveries.get(launch) ?? 0) + 1;
      this.#deliveries.set(launch, deliveries);
      if (existsSync(spool) && deliveries < MOST_DELIVERIES) return;
    }
    try {
      if (!joined.socket.connected) return;
      unwrap<object>(await joined.socket.timeout(ANSWER_MS).emitWithAck('ended', end));
    } catch (error) {
      if (!(error instanceof Refusal) || ['unavailable', 'timeout'].includes(error.code)) return;
      surroundings.tell(`The server did not take the end of job ${end.job}. ${messageOf(error)}`);
    }
    launch.files.close();
    this.#open.delete(end.starter);
  }
}
