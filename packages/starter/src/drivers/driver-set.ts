// A job's drivers as one meter. It chooses whose pattern is shown, publishes their knobs, and passes requests to them.
import { addTaskCounts, type Knob, type KnobValue, LIMITS, type Status, shiftSpan } from '@scansion/protocol';
import type { Channel } from '../monitor/channel.ts';
import type { Interval, Meter, Sweep, ValuesByFocus, WatchedJob } from '../monitor/meter.ts';
import type { Driver, DriverKind } from './driver.ts';

const REQUEST = 'request.';

export class DriverSet implements Meter {
  readonly #channel: Channel;
  readonly #drivers: Driver[] = [];
  /** The knobs that were last published as available. */
  readonly #offered = new Map<Driver, readonly Knob[]>();
  /** The one that has the job's pattern. */
  #leader: Driver | undefined;

  /** One at a time, since each may add to the job's environment. */
  static async of(kinds: readonly DriverKind[], job: WatchedJob): Promise<DriverSet> {
    const set = new DriverSet(job.channel);
    for (const [rank, kind] of kinds.entries()) {
      const publish = () => set.#publish(set.#drivers[rank]);
      set.#drivers.push(await kind({ ...job, publish, displaceLater: () => set.#displaceAfter(rank) }));
    }
    return set;
  }

  private constructor(channel: Channel) {
    this.#channel = channel;
    channel.on(`${REQUEST}*`, (value, name) => this.#set(name.slice(REQUEST.length), value as KnobValue));
    channel.on('fallbacks', (fallbacks) => {
      for (const driver of this.#drivers) driver.setFallbacks?.(fallbacks as Status['fallbacks']);
    });
  }

  get unavailable(): string[] {
    return this.#drivers.flatMap(({ unavailable }) => unavailable ?? []);
  }

  look(sweep: Sweep): void {
    this.#leader = undefined;
    for (const driver of this.#drivers) {
      driver.look?.(sweep, this.#leader !== undefined);
      if (driver.isDeclared || driver.pattern) this.#leader ??= driver;
      this.#publish(driver);
    }
    const taskCount = addTaskCounts(this.#drivers.flatMap(({ taskCount }) => taskCount ?? []));
    if (taskCount) this.#channel.put('taskCount', taskCount);
  }

  take(interval: Interval): ValuesByFocus {
    // Of two values for one series, the later is kept.
    const values = this.#drivers.toReversed().flatMap((driver) => [...(driver.take?.(interval) ?? [])]);
    const spans = this.#drivers.flatMap((driver) => driver.takeSpans?.() ?? []).slice(0, LIMITS.spansPerFrame);
    const shifted = spans.map((span) => shiftSpan(span, interval.atSeconds - performance.now() / 1000));
    if (shifted.length > 0) this.#channel.put('spans', shifted);
    return values;
  }

  close(): void {
    for (const driver of this.#drivers) driver.close?.();
  }

  #set(knob: string, value: KnobValue): void {
    const owner = this.#drivers.find(({ knobs }) => knobs?.some(({ name }) => name === knob));
    owner?.set?.(knob, value);
    this.#publish(owner);
  }

  #displaceAfter(rank: number): void {
    for (const driver of this.#drivers.slice(rank + 1)) {
      driver.standAside?.();
      this.#offered.delete(driver);
    }
  }

  #publish(driver: Driver | undefined): void {
    if (!driver) return;
    const { pattern, knobs = [] } = driver;
    if (pattern && driver === this.#leader) this.#channel.put('pattern', pattern);
    const isOffered = (name: string) => this.#drivers.some((each) => each.knobs?.some((knob) => knob.name === name));
    const gone = this.#offered.get(driver)?.filter(({ name }) => !isOffered(name)) ?? [];
    this.#offered.set(driver, knobs);
    for (const knob of gone) this.#channel.put(`knob.${knob.name}`, { ...knob, available: false });
    for (const knob of knobs) this.#channel.put(`knob.${knob.name}`, knob);
  }
}
