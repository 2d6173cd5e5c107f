// Takes a rank's pauses out of its figures. The probe's clock runs on while the rank is stopped.
import type { Counters } from './counters.ts';

const secondsIn = ({ calls }: Counters, name: string) => calls.find((call) => call.name === name)?.seconds ?? 0;

export class PausedTime {
  #seconds = 0;
  readonly #secondsByCall = new Map<string, number>();
  /** The reading from the start of a pause that has not been taken out yet, and that pause's length once it is over. */
  #open: { before: Counters; seconds: number; sinceSeconds: number | undefined } | undefined;

  /** `reading` is from after the rank was stopped. */
  begin(reading: Counters, atSeconds: number): void {
    this.#open ??= { before: reading, seconds: 0, sinceSeconds: undefined };
    this.#open.sinceSeconds ??= atSeconds;
  }

  end(atSeconds: number): void {
    if (this.#open?.sinceSeconds === undefined) return;
    this.#open.seconds += atSeconds - this.#open.sinceSeconds;
    this.#open.sinceSeconds = undefined;
  }

  /** What the probe would have counted, had there been no pause. */
  leaveOutOf(reading: Counters): Counters {
    if (this.#open?.sinceSeconds !== undefined) return this.#net(this.#open.before);
    if (this.#open) this.#settle(this.#open, reading);
    return this.#net(reading);
  }

  /**
   * A rank may be stopped between reading the clock and storing it, so only a later reading shows which calls hold the
   * pause: those that have gained more time than the rank has had to run.
   */
  #settle({ before, seconds }: { before: Counters; seconds: number }, after: Counters): void {
    const pausedSeconds = Math.min(seconds, after.elapsedSeconds - before.elapsedSeconds);
    const ranSeconds = after.elapsedSeconds - before.elapsedSeconds - pausedSeconds;
    for (const { name, seconds: total } of after.calls) {
      const gain = total - secondsIn(before, name);
      if (gain <= ranSeconds) continue;
      const excess = Math.max(Math.min(gain, pausedSeconds), gain - ranSeconds);
      this.#secondsByCall.set(name, (this.#secondsByCall.get(name) ?? 0) + excess);
    }
    this.#seconds += pausedSeconds;
    this.#open = undefined;
  }

  #net(reading: Counters): Counters {
    if (this.#seconds === 0) return reading;
    const calls = reading.calls.map((call) => ({
      ...call,
      seconds: Math.max(0, call.seconds - (this.#secondsByCall.get(call.name) ?? 0)),
    }));
    return { ...reading, calls, elapsedSeconds: Math.max(0, reading.elapsedSeconds - this.#seconds) };
  }
}
