// What `run` and `attach` share: the job's clock, its monitor and its tools' socket, and its frames' way to the server.

import { cpus } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import type { LocalSearch } from '@scansion/analysis/local-search';
import { canListChildren } from '@scansion/procfs';
import { type Conclusion, type Demand, type Frame, hostFocus, messageOf, type Status } from '@scansion/protocol';
import { connectInProcess, listenForTools } from '@scansion/tdp';
import { JobHost } from './job-host.ts';
import { makeMeters } from './meters.ts';
import { Channel } from './monitor/channel.ts';
import { CoreDemand } from './monitor/core-demand.ts';
import type { Launch } from './monitor/meter.ts';
import { Monitor } from './monitor/monitor.ts';
import { allottedCoresOf } from './place.ts';
import type { ProcessControl } from './process/control.ts';
import type { JobProcesses } from './process/family.ts';
import { CentralLink } from './uplink/central.ts';
import type { Endpoint } from './uplink/dial.ts';
import { openSpool, type SpoolRequest } from './uplink/open-spool.ts';
import type { Spool } from './uplink/spool.ts';
import { Uplink } from './uplink/uplink.ts';

/** A job changes most as it starts, and a brief one would otherwise never be seen. */
const EARLY_LOOKS_MS = [100, 300, 600];

export interface WatchOptions extends SpoolRequest {
  locate(): Endpoint | undefined;
  /** Called with the recording's path, which may differ from the one that was asked for. */
  onRecording(path: string): void;
  /** The command that delivers what a killed starter leaves, if nothing else on this host would. Its file's path is added. */
  deliveryCommand?: string[] | undefined;
  /** Values to start with. Each is set as soon as the job offers its knob. */
  knobs?: Record<string, number> | undefined;
}

/** Where the job's record is at the end. */
export type RecordState = 'delivered' | 'spooled' | 'recorded' | 'lost';

/** What the starter itself measured, and what the server made of it, if it answered. */
export interface Account {
  wallSeconds: number;
  totals: Status['totals'] | undefined;
  programs: Status['programs'];
  ranks: number;
  usableCores: number | undefined;
  conclusion: Conclusion | undefined;
}

/** Calls `tick` at each whole second of the job. After a stall it skips ahead, and does not catch up. */
function everySecond(nowSeconds: () => number, tick: () => void): () => void {
  let timer: NodeJS.Timeout;
  const schedule = () => {
    const waitSeconds = Math.floor(nowSeconds() + 1.25) - nowSeconds();
    timer = setTimeout(
      () => {
        schedule();
        tick();
      },
      Math.ceil(waitSeconds * 1000) + 1,
    );
  };
  schedule();
  return () => clearTimeout(timer);
}

/** Its methods are called once each, in the order in which they stand. */
export class Watch {
  readonly host: JobHost;
  readonly #control: ProcessControl;
  readonly #options: WatchOptions;
  readonly #spool: Spool;
  #monitor: Monitor | undefined;
  #demand: CoreDemand | undefined;
  #uplink: Uplink | undefined;
  #localSearch: LocalSearch | undefined;
  #startedAtMs: number | undefined;
  #wallSeconds: number | undefined;
  #stopLooking = () => {};

  constructor(control: ProcessControl, options: WatchOptions) {
    this.#control = control;
    this.#options = options;
    this.#spool = openSpool(options);
    const write = (line: string, isLast: boolean) => {
      const kept = this.#spool.append(line, isLast);
      this.#uplink?.push();
      if (!isLast) this.#searchAlone(line);
      return kept;
    };
    const { file, isRecording } = this.#spool;
    if (file && isRecording) options.onRecording(file.path);
    const { deliveryCommand } = options;
    if (deliveryCommand && file) control.watchdog.setDeliveryCommand([...deliveryCommand, file.path]);
    const hasRoom = () => isRecording || this.#uplink?.connected === true;
    const sink = { nowSeconds: this.#nowSeconds, write, hasRoom };
    const { job, host, task } = options.identity;
    this.host = new JobHost(control, sink, hostFocus(host), new CentralLink(options.identity, options));
    this.#spool.onDamage = () => this.host.frames.noteDamage();
    if (options.knobs) this.host.trials.setWhenOffered(options.knobs);
    const facts = { job, host, task: task ?? { index: 0, count: 1 } };
    for (const [name, value] of Object.entries(facts)) this.host.context.put(name, value);
  }

  readonly #ageSeconds = () => (this.#startedAtMs === undefined ? 0 : (performance.now() - this.#startedAtMs) / 1000);
  /** The job's clock stands still while tools get ready, and again while they finish. */
  readonly #nowSeconds = () => this.#wallSeconds ?? this.#ageSeconds();

  /** The orders wait until this frame is done, since they make frames of their own. */
  #searchAlone(line: string): void {
    const orders = this.#localSearch?.observe(JSON.parse(line)) ?? [];
    if (this.#uplink?.connected) return;
    for (const order of orders) queueMicrotask(() => this.host.obey(order).catch(() => {}));
  }

  async listen(): Promise<void> {
    const { warn, identity } = this.#options;
    if (this.#spool.isRecording)
      this.#localSearch = new (await import('@scansion/analysis/local-search')).LocalSearch(identity);
    this.host.listener = await listenForTools(this.host).catch((error) => {
      warn(`Tools cannot connect to this job (${messageOf(error)}). Set TMPDIR to a folder that you can write to.`);
      return undefined;
    });
    if (!canListChildren()) warn('This kernel has no /proc/PID/task/TID/children, so only the totals are measured.');
  }

  /**
   * Makes the meters, which may add to what a launched job inherits. Answers with the function that starts the monitor,
   * which settles when that is ready.
   */
  async prepareMonitor(family: JobProcesses, launch?: Launch): Promise<(pid: number) => Promise<void>> {
    const { host: hostName, max = {} } = this.#options.identity;
    const channel = new Channel(connectInProcess(this.host.forMonitor()));
    const [directory, { watchdog }] = [this.host.listener?.directory, this.#control];
    const job = { channel, family, watchdog, hostName, directory, max, launch, nowSeconds: this.#nowSeconds };
    const meters = await makeMeters(job);
    return (pid) => {
      const allotted = allottedCoresOf(this.#options.identity);
      this.#demand = allotted && new CoreDemand();
      this.#monitor = new Monitor(job, meters, allotted?.own);
      this.#monitor.onSample = (values, seconds) => this.#demand?.add(values, seconds);
      this.host.context.put('pid', pid);
      return this.#monitor.join();
    };
  }

  startClock(): void {
    this.#startedAtMs = performance.now();
    this.#spool.markStart();
  }

  /** Starts sampling, and delivering. */
  report(): void {
    // A sample's code runs once a second, from cold caches. Optimising it, or collecting on several threads, costs more than it saves.
    setFlagsFromString('--no-opt --no-parallel-scavenge');
    const { locate, warn } = this.#options;
    const obey = this.host.obey.bind(this.host);
    const onDisconnect = () => this.host.trials.abandon();
    this.#uplink = new Uplink(this.#spool, { locate, nowSeconds: this.#ageSeconds, warn, obey, onDisconnect });
    const lookEarly = () => this.#monitor?.look(this.#nowSeconds());
    const earlyLooks = EARLY_LOOKS_MS.map((ms) => setTimeout(lookEarly, ms));
    const stopTicking = everySecond(this.#nowSeconds, () => {
      const atSeconds = this.#nowSeconds();
      this.#monitor?.sample(atSeconds);
      this.host.frames.cut(atSeconds);
    });
    this.#stopLooking = () => {
      for (const timer of earlyLooks) clearTimeout(timer);
      stopTicking();
    };
  }

  /** Takes the last sample, leaves nothing paused, and delivers the last frame, with the end that `conclude` gives. */
  async finish(conclude: () => Promise<NonNullable<Frame['end']>>): Promise<RecordState> {
    const [host, spool] = [this.host, this.#spool];
    this.#stopLooking();
    const wallSeconds = this.#ageSeconds();
    this.#wallSeconds = wallSeconds;
    try {
      this.#control.close();
      this.#monitor?.sample(wallSeconds);
      this.#monitor?.close();
      host.context.put('paused', false);
      host.frames.cut(wallSeconds, await conclude());
      const { task, guestOf } = this.#options.identity;
      await this.#uplink?.finish(Boolean(task ?? guestOf));
      host.central.close();
      host.listener?.close();
    } catch (error) {
      this.#options.warn(`The job's record may be incomplete: ${messageOf(error)}`);
    }
    const isOnDisk = spool.close();
    this.#control.watchdog.setDeliveryCommand([]);
    if (spool.isEmpty) return 'delivered';
    return !isOnDisk ? 'lost' : spool.isRecording ? 'recorded' : 'spooled';
  }

  /** What it would need of its launcher next time. */
  get demand(): Demand | undefined {
    const cores = this.#demand?.enough(Math.max(cpus().length, allottedCoresOf(this.#options.identity)?.onNode ?? 1));
    return cores ? { cores, starterBytes: process.memoryUsage.rss() } : undefined;
  }

  get account(): Account {
    return {
      wallSeconds: this.#nowSeconds(),
      totals: this.host.context.peek('totals') as Account['totals'],
      programs: (this.host.context.peek('programs') ?? []) as Account['programs'],
      ranks: ((this.host.context.peek('ranks') ?? []) as unknown[]).length,
      usableCores: this.#monitor?.usableCores,
      conclusion: this.#uplink?.conclusion,
    };
  }
}
