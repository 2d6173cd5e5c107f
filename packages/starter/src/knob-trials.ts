// Sets knobs, and remembers the way back from each change that is still on trial.
import { type JobEvent, type Knob, type KnobValue, messageOf, Refusal, settingFor } from '@scansion/protocol';
import type { Context } from '@scansion/tdp';

export class KnobTrials {
  readonly #context: Context;
  readonly #report: (event: JobEvent) => void;
  readonly #open = new Map<string, { value: KnobValue; fallback: KnobValue }>();

  constructor(context: Context, report: (event: JobEvent) => void) {
    this.#context = context;
    this.#report = report;
  }

  /** With a `fallback`, the change is on trial. */
  set(name: string, wanted: KnobValue, fallback: KnobValue | undefined): void {
    const knob = this.#knob(name);
    if (!knob) throw new Refusal('conflict', `The job has no knob "${name}" any more.`);
    const value = settingFor(knob, wanted);
    // The knob's owner has the way back before it moves, and until it has moved back, in case the starter dies between.
    if (fallback !== undefined) {
      this.#open.set(name, { value, fallback });
      this.#publish();
    }
    this.#request(knob, value);
    if (fallback === undefined && this.#open.delete(name)) this.#publish();
  }

  /** Sets each knob once, with no trial, as soon as the job offers it. */
  setWhenOffered(values: Readonly<Record<string, KnobValue>>): void {
    const pending = new Map(Object.entries(values));
    const setIfOffered = (name: string) => {
      const value = pending.get(name);
      if (value === undefined || !this.#knob(name)) return;
      pending.delete(name);
      try {
        this.set(name, value, undefined);
      } catch (error) {
        this.#report({ kind: 'knob-refused', text: messageOf(error) });
      }
    };
    // Its owner is still in the middle of publishing it.
    for (const name of pending.keys())
      this.#context.subscribe(`knob.${name}`, () => queueMicrotask(() => setIfOffered(name)));
  }

  /** The value tells this trial from a later one of the same knob. */
  keep(name: string, value: KnobValue): void {
    if (this.#open.get(name)?.value !== value) return;
    this.#open.delete(name);
    this.#publish();
  }

  /** Nobody is left to judge the trials, so each knob goes back. */
  abandon(): void {
    if (this.#open.size === 0) return;
    for (const [name, { value, fallback }] of this.#open) {
      const knob = this.#knob(name);
      // Otherwise it has passed to another part of the job, which began with a value of its own.
      if (knob?.requested !== value) continue;
      this.#request(knob, fallback);
      const text = `Nobody was left to judge its trial, so ${name} went back from ${value} to ${fallback}.`;
      this.#report({ kind: 'trial-abandoned', text });
    }
    this.#open.clear();
    this.#publish();
  }

  #knob(name: string): Knob | undefined {
    const knob = this.#context.peek(`knob.${name}`) as Knob | undefined;
    return knob?.available ? knob : undefined;
  }

  /** Whichever tool owns the knob follows `request.NAME`. */
  #request(knob: Knob, value: KnobValue): void {
    this.#context.put(`knob.${knob.name}`, { ...knob, requested: value });
    this.#context.put(`request.${knob.name}`, value);
  }

  #publish(): void {
    this.#context.put('fallbacks', Object.fromEntries([...this.#open].map(([name, { fallback }]) => [name, fallback])));
  }
}
