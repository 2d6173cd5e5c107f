// The least, mean and greatest of each starter's series in buckets of one width, aligned to its multiples.
// Buckets can be added to wider ones, which is what keeps the chart of a long run quick.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { ByteReader, ByteWriter } from './bytes.ts';
import { readColumn, writeColumn } from './columns.ts';
import type { SampledEntry } from './entries.ts';

const MEAN_DIGITS = 5;

export interface Tally {
  atSeconds: number;
  min: number;
  sum: number;
  max: number;
  count: number;
}

export class Buckets {
  readonly bucketSeconds: number;
  /** By series, then by starter. Frames that came out of order can give one bucket several tallies. */
  readonly bySeries = new Map<number, Map<number, Tally[]>>();

  constructor(bucketSeconds: number) {
    this.bucketSeconds = bucketSeconds;
  }

  /** `offsetSeconds` is when the entry's starter began. */
  addEntry({ starterKey, atSeconds, samples }: SampledEntry, offsetSeconds: number): void {
    // Samples fall near whole seconds of their starter's clock, on either side. Flooring would leave false gaps.
    const second = Math.round(atSeconds - offsetSeconds) + Math.floor(offsetSeconds);
    samples?.seriesKeys.forEach((seriesKey, at) => {
      const value = samples.values[at] ?? 0;
      this.#add(this.#talliesOf(seriesKey, starterKey), second, value, value, value, 1);
    });
  }

  /** Adds buckets that were packed at this width or a lesser one: those of the series that are `wanted`, or all. */
  addPacked(bytes: Uint8Array, wanted?: ReadonlySet<number>): void {
    for (const reader = new ByteReader(inflateRawSync(bytes)); !reader.isDone; ) {
      const [seriesKey, starterKey] = [reader.whole(), reader.whole()];
      if (!reader.enterPart(wanted?.has(seriesKey) ?? true)) continue;
      const [times = [], counts, mins, means, maxes] = Array.from({ length: 5 }, () => readColumn(reader));
      const tallies = this.#talliesOf(seriesKey, starterKey);
      times.forEach((second, at) => {
        const count = counts?.[at] ?? 0;
        this.#add(tallies, second, mins?.[at] ?? 0, (means?.[at] ?? 0) * count, maxes?.[at] ?? 0, count);
      });
    }
  }

  pack(): Uint8Array {
    const [writer, part] = [new ByteWriter(), new ByteWriter()];
    const meanOf = ({ min, sum, max, count }: Tally) =>
      Math.min(max, Math.max(min, Number((sum / count).toPrecision(MEAN_DIGITS))));
    for (const [seriesKey, byStarter] of this.bySeries) {
      for (const [starterKey, tallies] of byStarter) {
        for (const field of ['atSeconds', 'count', 'min', 'mean', 'max'] as const) {
          writeColumn(
            part,
            tallies.map((tally) => (field === 'mean' ? meanOf(tally) : tally[field])),
          );
        }
        writer.whole(seriesKey);
        writer.whole(starterKey);
        writer.part(part);
      }
    }
    return deflateRawSync(writer.take());
  }

  #talliesOf(seriesKey: number, starterKey: number): Tally[] {
    const known = this.bySeries.get(seriesKey)?.get(starterKey);
    if (known) return known;
    const tallies: Tally[] = [];
    this.bySeries.set(seriesKey, (this.bySeries.get(seriesKey) ?? new Map()).set(starterKey, tallies));
    return tallies;
  }

  #add(tallies: Tally[], second: number, min: number, sum: number, max: number, count: number): void {
    const atSeconds = Math.floor(second / this.bucketSeconds) * this.bucketSeconds;
    const last = tallies[tallies.length - 1];
    if (last?.atSeconds === atSeconds) {
      last.min = Math.min(last.min, min);
      last.sum += sum;
      last.max = Math.max(last.max, max);
      last.count += count;
    } else tallies.push({ atSeconds, min, sum, max, count });
  }
}
