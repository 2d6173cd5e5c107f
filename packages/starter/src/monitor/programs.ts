// Sums processes by program name, so that 50,000 compiler runs are one series.
import { LIMITS, type MetricValues, type ProgramRow } from '@scansion/protocol';
import { Tally } from './tally.ts';
import { scaled, type Usage } from './usage.ts';
import type { WatchedProcess } from './watched-process.ts';

const SHORT_LIVED = '(short-lived)';
const OTHERS = '(others)';

interface Program extends ProgramRow {
  tally: Tally;
  active: boolean;
}

export class Programs {
  readonly #byName = new Map<string, Program>();

  use(name: string, usage: Usage): void {
    const program = this.#named(name);
    program.tally.use(usage);
    program.cpuSeconds += usage.cpuSeconds;
  }

  /** Counts each process for its program, and all of them for the job. */
  count(processes: WatchedProcess[], job: Tally): void {
    for (const watched of processes) this.#named(watched.program).tally.count(watched);
    for (const { tally } of this.#byName.values()) job.countAll(tally);
  }

  /**
   * The processes that have just vanished are a sample of those that no sweep saw. Each stands for as much unseen
   * work as it could have done in the interval at its own pace. The rest has no name.
   */
  useUnseen(usage: Usage, vanished: WatchedProcess[], intervalSeconds: number): void {
    if (usage.cpuSeconds === 0) return;
    const claims = vanished.map(({ stat, program, ageSeconds }) => ({
      name: program,
      cpuSeconds: Math.max(stat.cpuSeconds / ageSeconds, stat.state === 'R' ? 1 : 0) * intervalSeconds,
    }));
    const claimed = claims.reduce((total, claim) => total + claim.cpuSeconds, 0);
    const whole = Math.max(claimed, usage.cpuSeconds);
    for (const { name, cpuSeconds } of claims) this.use(name, scaled(usage, cpuSeconds / whole));
    if (claimed < whole) this.use(SHORT_LIVED, scaled(usage, 1 - claimed / whole));
  }

  /** This sample's values for each program that ran in it. */
  *take(seconds: number): Generator<[string, MetricValues]> {
    for (const program of this.#byName.values()) {
      if (!program.active) continue;
      const { memoryBytes } = program.tally;
      if (memoryBytes !== undefined)
        program.peakMemoryBytes = Math.max(program.peakMemoryBytes ?? 0, Math.round(memoryBytes));
      program.active = false;
      yield [program.program, program.tally.take(seconds)];
    }
  }

  rows(): ProgramRow[] {
    return [...this.#byName.values()]
      .map(({ program, cpuSeconds, peakMemoryBytes }) => ({ program, cpuSeconds, peakMemoryBytes }))
      .sort((a, b) => b.cpuSeconds - a.cpuSeconds);
  }

  #named(wanted: string): Program {
    const program = this.#byName.get(wanted) ?? this.#admit(wanted);
    program.active = true;
    return program;
  }

  #admit(wanted: string): Program {
    const name = this.#byName.size < LIMITS.listedPrograms ? wanted : OTHERS;
    const program = this.#byName.get(name) ?? {
      program: name,
      cpuSeconds: 0,
      peakMemoryBytes: null,
      tally: new Tally(),
      active: true,
    };
    this.#byName.set(name, program);
    return program;
  }
}
