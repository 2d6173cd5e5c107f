// Counts and times a farm's tasks from repeated looks at its master's children. It has no clock and does no I/O.
import { LaneLog, type MetricValues, type TaskCount, type TaskSpan } from '@scansion/protocol';

const POLL_SECONDS = { least: 0.025, usual: 0.05, most: 0.1 };
/** A look costs in proportion to the tasks, so a wide farm of long ones is looked at less often. */
const WIDE = { secondsPerTask: 0.001, mostSeconds: 0.5 };
/** Where this share of the tasks was seen only once, others were probably never seen. */
const MANY_GLIMPSED = 0.2;

interface Task {
  startSeconds: number;
  looks: number;
  lane?: number;
}

export class TaskMeter {
  /** How long to wait before the next look. */
  pollSeconds = POLL_SECONDS.usual;
  /** By pid, when those that the last look missed had ended. */
  readonly ended = new Map<number, number>();
  readonly #lanes = new LaneLog();
  #running = new Map<number, Task>();
  #lookedAtSeconds: number | undefined;
  #busy = 0;
  #seconds = 0;
  #busySeconds = 0;
  #started = 0;
  #durations: number[] = [];
  #glimpsed = 0;
  #countable = true;
  readonly #inAll = { started: 0, finished: 0, glimpsed: 0 };
  #missedMany = false;

  /** Of the tasks that have begun. Some end before the farm is found, or between two looks. */
  get count(): TaskCount {
    const { started, finished, glimpsed } = this.#inAll;
    return {
      tasks: started,
      precision: this.#missedMany || glimpsed > finished * MANY_GLIMPSED ? 'at-least' : 'about',
    };
  }

  get running(): ReadonlyMap<number, Task> {
    return this.#running;
  }

  get hasFinishedAny(): boolean {
    return this.#inAll.finished > 0;
  }

  /** The pid of the task that has run longest. */
  get oldest(): number | undefined {
    let [oldest, startSeconds]: [number | undefined, number] = [undefined, Infinity];
    for (const [pid, task] of this.#running) {
      if (task.startSeconds < startSeconds) [oldest, startSeconds] = [pid, task.startSeconds];
    }
    return oldest;
  }

  /** Returns how many tasks are new. `startOf` gives a task's start on the same clock, if it is still there. */
  look(atSeconds: number, pids: number[], startOf: (pid: number) => number | undefined, busy = pids.length): number {
    const sinceSeconds = this.#lookedAtSeconds ?? atSeconds;
    const middleSeconds = (sinceSeconds + atSeconds) / 2;
    const running = new Map<number, Task>();
    const starts: number[] = [];
    for (const pid of pids) {
      const task = this.#running.get(pid) ?? { startSeconds: startOf(pid) ?? middleSeconds, looks: 0 };
      if (task.looks++ === 0) starts.push(task.startSeconds);
      running.set(pid, task);
    }
    const fresh = starts.length;
    this.ended.clear();
    starts.sort((a, b) => a - b);
    for (const [pid, task] of this.#running) {
      if (running.has(pid)) continue;
      // A task ends just as the next takes its worker, and starts are known more exactly than our looks are spaced.
      const endSeconds = starts.shift() ?? middleSeconds;
      this.#durations.push(Math.max(0.001, endSeconds - task.startSeconds));
      this.#lanes.end(task.lane ?? -1, endSeconds, 1);
      this.ended.set(pid, endSeconds);
      this.#inAll.finished++;
      if (task.looks > 1) continue;
      this.#glimpsed++;
      this.#inAll.glimpsed++;
    }
    for (const task of running.values()) task.lane ??= this.#lanes.begin(task.startSeconds);
    this.#seconds += atSeconds - sinceSeconds;
    this.#busySeconds += ((atSeconds - sinceSeconds) * (this.#busy + busy)) / 2;
    this.#busy = busy;
    this.#started += fresh;
    this.#inAll.started += fresh;
    this.#running = running;
    this.#lookedAtSeconds = atSeconds;
    return fresh;
  }

  /** None while most tasks go unseen, since their time would show as idle. */
  takeSpans(): TaskSpan[] {
    const spans = this.#lanes.take(this.#lookedAtSeconds ?? 0);
    return this.#countable ? spans : [];
  }

  /** The values since the last call. */
  take(): MetricValues {
    if (this.#seconds === 0) return {};
    const done = this.#durations;
    const most = Math.max(POLL_SECONDS.most, Math.min(WIDE.mostSeconds, this.#running.size * WIDE.secondsPerTask));
    const values: MetricValues = { 'farm.busyWorkers': this.#busySeconds / this.#seconds };
    values['farm.tasksStarted'] = this.#started;
    // Where most tasks are seen only once, many more are never seen.
    if (done.length > 0) this.#countable = this.#glimpsed <= done.length / 2;
    else if (this.#running.size > 0) this.#countable = true;
    this.#missedMany ||= !this.#countable;
    if (this.#countable) values['farm.tasksPerSecond'] = done.length / this.#seconds;
    if (this.#countable && done.length > 0) {
      const mean = done.reduce((total, seconds) => total + seconds, 0) / done.length;
      const squares = done.reduce((total, seconds) => total + (seconds - mean) ** 2, 0);
      values['farm.taskSeconds'] = mean;
      values['farm.taskDeviationSeconds'] = Math.sqrt(squares / done.length);
      this.pollSeconds = Math.min(most, Math.max(POLL_SECONDS.least, mean / 5));
    } else this.pollSeconds = this.#countable ? most : POLL_SECONDS.usual;
    this.#seconds = this.#busySeconds = this.#started = this.#glimpsed = 0;
    this.#durations = [];
    return values;
  }
}
