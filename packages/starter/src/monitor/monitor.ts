// The built-in tool. It measures the job's tree, and tells the starter over TDP as any other tool would.
import { hasExited } from '@scansion/procfs';
import { hostFocus, type MetricValues, processFocus, programFocus } from '@scansion/protocol';
import type { Tool } from '@scansion/tdp';
import type { FarmSettings } from '../patterns/recogniser.ts';
import type { Family } from '../process/family.ts';
import { HostMeter } from './host.ts';
import { MemoryMeter } from './memory.ts';
import { PATTERN_ATTRIBUTES, PatternWatch } from './patterns.ts';
import { Programs } from './programs.ts';
import { listProcesses } from './rows.ts';
import { Tally } from './tally.ts';
import { ProcessTree, type WatchedProcess } from './tree.ts';
import { minus, NO_USAGE, plus, UnseenUsage, type Usage } from './usage.ts';

/** A process gets series of its own once it has lived this long, within these bounds: at once, and in the whole run. */
const CHARTED = { afterSeconds: 3, atOnce: 32, ever: 400 };
/** The counters move in steps of 10 ms, so a rate over less time than this is mostly rounding. */
const SHORTEST_SAMPLE_SECONDS = 0.2;

export class Monitor {
  readonly #tool: Tool;
  readonly #family: Family;
  readonly #hostName: string;
  readonly #tree = new ProcessTree();
  readonly #unseen = new UnseenUsage();
  readonly #memory = new MemoryMeter();
  readonly #host = new HostMeter();
  readonly #job = new Tally();
  readonly #programs = new Programs();
  readonly #charted = new Map<WatchedProcess, Tally>();
  readonly #patterns: PatternWatch;
  readonly #closedPrograms = new Set<string>();
  #everCharted = 0;
  #reaped: Usage = NO_USAGE;
  #cpuSeconds = 0;
  #sweptAtSeconds = 0;
  #sampledAtSeconds = 0;
  #paused = false;
  #wasPaused = false;

  constructor(tool: Tool, family: Family, hostName: string, farms: FarmSettings) {
    this.#tool = tool;
    this.#family = family;
    this.#hostName = hostName;
    this.#patterns = new PatternWatch((name, value) => this.#put(name, value), family, farms);
  }

  async join(): Promise<void> {
    this.#tool.onAttribute = (name, value) => this.#hear(name, value);
    await this.#tool.request({ op: 'init', tool: 'monitor' });
    for (const name of ['paused', ...PATTERN_ATTRIBUTES]) await this.#tool.request({ op: 'subscribe', name });
    await this.#tool.request({ op: 'get', name: 'pid' });
    await this.#tool.request({ op: 'ready' });
  }

  /** Reads the tree and keeps the counts. An early look finds a farm, and a brief job's memory, before any sample. */
  look(atSeconds: number) {
    const intervalSeconds = atSeconds - this.#sweptAtSeconds;
    this.#sweptAtSeconds = atSeconds;
    const sweep = this.#tree.sweep(this.#family.roots(), intervalSeconds);
    let collected = minus(this.#family.reaped, this.#reaped);
    this.#reaped = { ...this.#family.reaped };
    let used = NO_USAGE;
    for (const watched of sweep.processes) {
      collected = plus(collected, watched.collectedGain);
      used = plus(used, watched.ownGain);
      this.#programs.use(watched.stat.name, watched.ownGain);
      if (watched.closed && this.#closedPrograms.size < 10) this.#closedPrograms.add(watched.stat.name);
    }
    const seen = sweep.vanished.reduce((total, gone) => plus(total, plus(gone.own, gone.collected)), NO_USAGE);
    const unseen = this.#unseen.settle(collected, seen);
    this.#programs.useUnseen(unseen, sweep.vanished, intervalSeconds);
    this.#job.use(plus(used, unseen));
    this.#cpuSeconds += used.cpuSeconds + unseen.cpuSeconds;

    const alive = sweep.processes.filter((watched) => !hasExited(watched.stat));
    this.#host.readLimits(alive);
    this.#patterns.look(sweep.processes, this.#host);
    const memoryBytes = this.#memory.measure(alive);
    const peakMemoryBytes = this.#memory.peakBytes(this.#family.reaped.peakResidentBytes);
    this.#put('totals', { cpuSeconds: this.#cpuSeconds, peakMemoryBytes });
    this.#put('programs', this.#programs.rows());
    if (this.#closedPrograms.size > 0) {
      const names = [...this.#closedPrograms].join(', ');
      const reason = 'runs as another user or is marked undumpable, and /proc is closed to other users there';
      this.#put('unavailable', [`I/O and the causes of blocking are unavailable for ${names}: it ${reason}.`]);
    }
    return { alive, memoryBytes };
  }

  sample(atSeconds: number): void {
    const { alive, memoryBytes } = this.look(atSeconds);
    const seconds = atSeconds - this.#sampledAtSeconds;
    if (seconds < SHORTEST_SAMPLE_SECONDS) return;
    this.#sampledAtSeconds = atSeconds;
    this.#chart(alive);
    for (const watched of alive) {
      this.#job.count(watched, memoryBytes.get(watched));
      this.#programs.count(watched, memoryBytes.get(watched));
    }
    const job = this.#job.take(seconds);
    const context = { 'sample.seconds': seconds, 'job.paused': Number(this.#wasPaused) };
    this.#wasPaused = this.#paused;
    this.#send(hostFocus(this.#hostName), { ...job, ...context, ...this.#host.measure(job['cpu.cores'] ?? 0) });
    for (const [focus, values] of this.#patterns.take(atSeconds, job['cpu.cores'] ?? 0)) this.#send(focus, values);
    for (const [name, values] of this.#programs.take(seconds)) this.#send(programFocus(this.#hostName, name), values);
    for (const [watched, tally] of this.#charted) {
      tally.use(watched.ownGain);
      tally.count(watched, memoryBytes.get(watched));
      const { 'processes.count': _one, ...values } = tally.take(seconds);
      this.#send(processFocus(this.#hostName, watched.stat.name, watched.stat.pid), values);
    }
    this.#put('programs', this.#programs.rows());
    // A finished job keeps its last list.
    if (alive.length > 0)
      this.#put(
        'processes',
        listProcesses(alive, memoryBytes, (each) => this.#charted.has(each)),
      );
  }

  close(): void {
    this.#patterns.close();
    this.#tool.close();
  }

  #hear(name: string, value: unknown): void {
    if (name === 'paused') {
      this.#paused = value === true;
      this.#wasPaused ||= this.#paused;
    } else this.#patterns.hear(name, value);
  }

  #chart(alive: WatchedProcess[]): void {
    const living = new Set(alive);
    for (const watched of this.#charted.keys()) if (!living.has(watched)) this.#charted.delete(watched);
    const due = alive.filter((watched) => watched.ageSeconds >= CHARTED.afterSeconds && !this.#charted.has(watched));
    const room = Math.min(CHARTED.atOnce - this.#charted.size, CHARTED.ever - this.#everCharted);
    for (const watched of due.sort((a, b) => b.own.cpuSeconds - a.own.cpuSeconds).slice(0, room)) {
      this.#charted.set(watched, new Tally());
      this.#everCharted++;
    }
  }

  #send(focus: string, values: MetricValues): void {
    const samples = Object.entries(values).map(([metric, value]) => ({ metric, focus, value }));
    this.#tool.request({ op: 'sample', values: samples }).catch(dropWhenFull);
  }

  #put(name: string, value: unknown): void {
    this.#tool.request({ op: 'put', name, value }).catch(dropWhenFull);
  }
}

/** The starter refuses what is past its limits. The job's own series come first, so only the finest are lost. */
function dropWhenFull(): void {}
