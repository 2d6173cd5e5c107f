// Moving averages over samples of uneven length.

/** Forgets at the same rate in time, however the samples are spaced. */
export class ExponentialAverage {
  value = 0;
  readonly #timeConstantSeconds: number;
  #isEmpty = true;

  constructor(timeConstantSeconds: number) {
    this.#timeConstantSeconds = timeConstantSeconds;
  }

  add(sample: number, seconds: number, leastWeight = 0): void {
    const weight = this.#isEmpty ? 1 : Math.max(leastWeight, 1 - Math.exp(-seconds / this.#timeConstantSeconds));
    this.value += weight * (sample - this.value);
    this.#isEmpty = false;
  }
}

const TIME_CONSTANT_SECONDS = 10;
/** Samples this far to one side of the average, for this long, are a new level. A blip of 2 s touches three at most. */
const SHIFT = { gap: 0.15, upSeconds: 3.5, downSeconds: 5.5 };

/** A slow average of a share, which jumps once the samples have plainly moved to another level. */
export class LevelAverage {
  readonly #average = new ExponentialAverage(TIME_CONSTANT_SECONDS);
  #ageSeconds = 0;
  #run = { side: 0, seconds: 0, samples: [] as number[] };

  get value(): number {
    return this.#average.value;
  }

  add(sample: number, seconds: number): void {
    const gap = this.#ageSeconds > 0 ? sample - this.value : 0;
    this.#ageSeconds += seconds;
    // The first sample is short, and often holds the start of other programs. It must not linger.
    this.#average.add(sample, seconds, gap < 0 ? seconds / this.#ageSeconds : 0);

    const side = Math.abs(gap) < SHIFT.gap ? 0 : Math.sign(gap);
    if (side !== this.#run.side) this.#run = { side, seconds: 0, samples: [] };
    if (side === 0) return;
    const run = this.#run;
    run.seconds += seconds;
    run.samples.push(sample);
    if (run.seconds < (side > 0 ? SHIFT.upSeconds : SHIFT.downSeconds)) return;
    // The median, since the run's first sample may hold only a part of the change.
    this.#average.value = run.samples.toSorted((a, b) => a - b)[run.samples.length >> 1] ?? sample;
    this.#run = { side: 0, seconds: 0, samples: [] };
  }
}
