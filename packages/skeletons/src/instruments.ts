// A program's own measures and knobs. Outside Scansion they report nothing.
import { checkMetricName, checkWhole } from './checks.ts';
import { plainDial } from './report/dial.ts';
import { theLink } from './report/link.ts';
import { announcePhase, startSampling } from './report/samples.ts';
import { advance, realm, tallyOf } from './threads/realm.js';

const LONGEST_REGION_CHARS = 190;

export interface Counter {
  add(amount?: number): void;
}

/** Something to count, which Scansion records as a rate. */
export function counter(name: string): Counter {
  checkMetricName(name);
  const tally = tallyOf('counters', name);
  startSampling();
  return {
    add(amount = 1) {
      if (Number.isFinite(amount)) tally.count += amount;
    },
  };
}

/** Runs `body`, and times it under the focus `/Code/NAME`. A promise is timed until it settles. */
export function region<Result>(name: string, body: () => Result): Result {
  if (!startSampling()) return body();
  const tally = tallyOf('regions', name.slice(0, LONGEST_REGION_CHARS));
  const leave = () => {
    advance(tally);
    tally.open--;
    tally.count++;
  };
  advance(tally);
  tally.open++;
  let result: Result | undefined;
  try {
    result = body();
    // A derived promise, so that a rejection which the caller ignores is still reported as unhandled.
    return result instanceof Promise ? (result.finally(leave) as Result) : result;
  } finally {
    if (!(result instanceof Promise)) leave();
  }
}

/** Marks the start of a phase of the program. */
export function phase(name: string): void {
  announcePhase(String(name));
}

export interface KnobOptions {
  value: number;
  min: number;
  max: number;
  onChange?(value: number): void;
}

export interface Knob {
  readonly value: number;
  /** Stops offering the knob. */
  close(): void;
}

/** A whole number that a person or a rule can change while the program runs. */
export function knob(name: string, { value, min, max, onChange }: KnobOptions): Knob {
  checkMetricName(name);
  if (/^(workers|chunk|cutoff|affinity|replicas\..*)$/.test(name)) {
    throw new TypeError(`"${name}" is one of Scansion's own knobs. Choose another name.`);
  }
  if (realm.inWorker) throw new Error('A threaded task cannot offer a knob. Send its value with the items.');
  checkWhole('min', min, Number.MIN_SAFE_INTEGER);
  checkWhole('max', max, min);
  const dial = plainDial(name, checkWhole('value', value, min, max), min, max, onChange);
  theLink()?.offer(dial);
  return {
    get value() {
      return dial.value();
    },
    close: () => theLink()?.withdraw(dial),
  };
}
