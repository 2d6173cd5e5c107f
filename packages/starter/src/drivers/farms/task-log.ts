// The longest tasks of a job's farms, each with its name, CPU time and memory.
import { readArguments, readMemory, readStat, readTrees, TICKS_PER_SECOND } from '@scansion/procfs';
import { LIMITS, maskText, type TaskRow } from '@scansion/protocol';
import { maskKnown } from '../../known-secrets.ts';
import { metered } from '../../process/own-cpu.ts';
import { nameTask, wordsOf } from './task-name.ts';

/** A briefer task would cost more to look into than it tells. */
const LEAST_SECONDS = 0.15;
const LOOK = { everySeconds: 0.2, ageShare: 0.05, budget: 0.003 };
const MOST_WORDS = 200;

interface Running extends Omit<TaskRow, 'seconds' | 'name'> {
  cpuSeconds: number;
  argv: string[];
  lookedSeconds: number;
  /** Between the last two looks. Nothing is left of a task to read when it ends, so its last moments count at this rate. */
  cores: number;
}

export interface FarmTask {
  startSeconds: number;
  lane?: number;
}

/** Its times are since boot, as processes' starts are. */
export class TaskLog {
  /** The longest first. It is replaced when it changes. */
  longest: (Omit<TaskRow, 'name'> & { argv: string[] })[] = [];
  readonly #running = new Map<number, Running>();
  /** The words that the first tasks all have. */
  #shared: Set<string> | undefined;
  #named = 0;
  #dueSeconds = 0;

  look(atSeconds: number, tasks: ReadonlyMap<number, FarmTask>, endedSeconds: ReadonlyMap<number, number>): void {
    for (const [pid, { lookedSeconds, cores, ...task }] of this.#running) {
      if (tasks.has(pid)) continue;
      this.#running.delete(pid);
      const seconds = Math.max(lookedSeconds, endedSeconds.get(pid) ?? atSeconds) - task.startSeconds;
      if (seconds <= (this.longest[LIMITS.listedTasks - 1]?.seconds ?? 0)) continue;
      const cpuSeconds = task.cpuSeconds + cores * (task.startSeconds + seconds - lookedSeconds);
      this.longest = [...this.longest, { ...task, seconds, cpuSeconds }]
        .sort((a, b) => b.seconds - a.seconds)
        .slice(0, LIMITS.listedTasks);
    }
    if (atSeconds < this.#dueSeconds) return;
    // Once the list is full, only a task that nears its shortest is worth a look.
    const leastSeconds = Math.max(LEAST_SECONDS, (this.longest[LIMITS.listedTasks - 1]?.seconds ?? 0) / 2);
    const due = [...tasks].filter(([pid, { startSeconds }]) => {
      const [ageSeconds, sinceSeconds] = [
        atSeconds - startSeconds,
        atSeconds - (this.#running.get(pid)?.lookedSeconds ?? 0),
      ];
      return ageSeconds >= leastSeconds && sinceSeconds >= Math.max(LOOK.everySeconds, LOOK.ageShare * ageSeconds);
    });
    if (due.length === 0) return;
    const lookInto = () => {
      for (const [pid, task] of due.slice(0, LIMITS.listedTasks)) this.#lookInto(pid, task, atSeconds);
    };
    metered(lookInto, (cpuSeconds) => {
      this.#dueSeconds = Math.max(this.#dueSeconds, atSeconds - 2) + cpuSeconds / LOOK.budget;
    });
  }

  nameOf({ argv, program }: Pick<Running, 'argv' | 'program'>): string {
    return (
      nameTask(argv, this.#named > 1 ? (this.#shared ?? new Set()) : new Set()) ?? nameTask(argv, new Set()) ?? program
    );
  }

  /** Undefined for a task that has not been looked into. */
  nameOfRunning(pid: number): string | undefined {
    const task = this.#running.get(pid);
    return task && this.nameOf(task);
  }

  #lookInto(pid: number, { startSeconds, lane = 0 }: FarmTask, atSeconds: number): void {
    const stat = readStat(pid);
    if (!stat || Math.abs(stat.startTicks / TICKS_PER_SECOND - startSeconds) > 1) return;
    const tree = readTrees([stat]);
    const known = this.#running.get(pid);
    const argv = known?.argv ?? maskKnown((readArguments(pid) ?? []).slice(0, MOST_WORDS));
    if (!known) this.#noteWords(argv);
    const bytes = tree.reduce((total, each) => {
      const memory = each.forkedOnly ? undefined : readMemory(each.pid);
      return total + Math.max(0, (memory?.peakResidentBytes ?? 0) - (memory?.fileBytes ?? 0));
    }, 0);
    const busiest = tree.reduce((most, each) => (each.cpuSeconds > most.cpuSeconds ? each : most), stat);
    const cpuSeconds = tree.reduce((total, each) => total + each.cpuSeconds + each.childrenCpuSeconds, 0);
    this.#running.set(pid, {
      argv,
      program: known && busiest.cpuSeconds < cpuSeconds / 2 ? known.program : maskText(busiest.name),
      slot: Math.max(0, lane),
      startSeconds,
      lookedSeconds: atSeconds,
      cores: Math.max(0, cpuSeconds - (known?.cpuSeconds ?? 0)) / (atSeconds - (known?.lookedSeconds ?? startSeconds)),
      cpuSeconds: Math.max(cpuSeconds, known?.cpuSeconds ?? 0),
      peakMemoryBytes: Math.max(bytes, known?.peakMemoryBytes ?? 0) || null,
    });
  }

  #noteWords(argv: string[]): void {
    const words = wordsOf(argv);
    const shared = words.filter((word) => this.#shared?.has(word) ?? true);
    // A task of another kind, such as the link step, has nothing in common with the rest.
    if (shared.length > 0) this.#shared = new Set(shared);
    this.#named++;
  }
}
