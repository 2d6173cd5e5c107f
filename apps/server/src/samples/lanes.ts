// Task spans by starter and lane. Those that begin in one cell of time are joined.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { TaskSpan } from '@scansion/protocol';
import { ByteReader, ByteWriter } from './bytes.ts';
import { readColumn, writeColumn } from './columns.ts';
import { toMicroseconds } from './entries.ts';

export class Lanes {
  readonly #cellSeconds: number;
  readonly #byStarter: TaskSpan[][][] = [];

  /** By default, none are joined. */
  constructor(cellSeconds = 0) {
    this.#cellSeconds = cellSeconds;
  }

  /** A lane's spans come in the order of their times. The span is taken over. */
  add(starterKey: number, span: TaskSpan): void {
    this.#byStarter[starterKey] ??= [];
    const lanes = this.#byStarter[starterKey];
    lanes[span[0]] ??= [];
    const last = lanes[span[0]]?.at(-1);
    const width = this.#cellSeconds;
    if (last && width > 0 && Math.floor(last[1] / width) === Math.floor(span[1] / width)) {
      last[1] = Math.min(last[1], span[1]);
      last[2] = Math.max(last[2], span[2]);
      last[3] += span[3];
      last[4] += span[4];
    } else lanes[span[0]]?.push(span);
  }

  /** Adds those of the packed spans that it `keeps`. */
  addPacked(bytes: Uint8Array, keeps = (_span: TaskSpan) => true): void {
    if (bytes.length === 0) return;
    for (const reader = new ByteReader(inflateRawSync(bytes)); !reader.isDone; ) {
      const [starterKey, lane] = [reader.whole(), reader.whole()];
      const [gaps, lengths, finished, idle] = [
        readColumn(reader),
        readColumn(reader),
        readColumn(reader),
        readColumn(reader),
      ];
      let to = 0;
      gaps.forEach((gap, at) => {
        const [from, length] = [to + gap, lengths[at] ?? 0];
        to = from + length;
        const span: TaskSpan = [lane, from / 1e6, to / 1e6, finished[at] ?? 0, (length - (idle[at] ?? 0)) / 1e6];
        if (keeps(span)) this.add(starterKey, span);
      });
    }
  }

  /** The lanes that have spans, in the order of their starters. */
  get all(): TaskSpan[][] {
    return this.#byStarter.flat();
  }

  /** Each span as its gap from the last, its length and its idle time, since most gaps and idle times are nothing. */
  pack(): Uint8Array {
    const writer = new ByteWriter();
    this.#byStarter.forEach((lanes, starterKey) => {
      lanes.forEach((spans, lane) => {
        const lengthOf = ([, from, to]: TaskSpan) => toMicroseconds(to) - toMicroseconds(from);
        writer.whole(starterKey);
        writer.whole(lane);
        writeColumn(
          writer,
          spans.map(([, from], at) => toMicroseconds(from) - toMicroseconds(spans[at - 1]?.[2] ?? 0)),
        );
        writeColumn(writer, spans.map(lengthOf));
        writeColumn(
          writer,
          spans.map((span) => span[3]),
        );
        writeColumn(
          writer,
          spans.map((span) => lengthOf(span) - toMicroseconds(span[4])),
        );
      });
    });
    return writer.length > 0 ? deflateRawSync(writer.take()) : writer.take();
  }
}
