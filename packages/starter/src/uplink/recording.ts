// Reads a recording, or the spool of a starter that has gone. It never writes, and holds one line at a time.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { type Frame, formatCount, type JobEvent, LIMITS, Refusal } from '@scansion/protocol';
import { describeFault } from './file-faults.ts';
import { type Header, LONGEST_LINE_BYTES, NEWLINE, parseHeader, parseJson, seedOf, unseal } from './format.ts';

const CHUNK_BYTES = 64 * 1024;

interface Line {
  text: string;
  /** False for what follows the last newline. */
  isEnded: boolean;
}

/** Passes over blank lines. One that is longer than any frame comes in pieces. */
function* readLines(path: string): Generator<Line, undefined> {
  const fd = openSync(path, 'r');
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    let rest = Buffer.alloc(0);
    for (let length = readSync(fd, chunk); length > 0; length = readSync(fd, chunk)) {
      rest = Buffer.concat([rest, chunk.subarray(0, length)]);
      for (;;) {
        const newline = rest.indexOf(NEWLINE);
        if (newline < 0 && rest.length <= LONGEST_LINE_BYTES) break;
        const end = newline < 0 ? rest.length : newline + 1;
        const text = rest.toString('utf8', 0, end);
        rest = rest.subarray(end);
        if (text.trim()) yield { text, isEnded: true };
      }
    }
    if (rest.toString().trim()) yield { text: rest.toString(), isEnded: false };
  } finally {
    closeSync(fd);
  }
}

function readHeader(path: string): { header: Header; changedAt: number } {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a plain file');
    const [first] = readLines(path);
    if (!first) throw new Refusal('bad-input', `${path} is empty.`);
    return { header: parseHeader(first.text, path), changedAt: stats.mtimeMs };
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal('not-found', `Cannot read ${path}: ${describeFault(error)}.`);
  }
}

export class Recording {
  readonly path: string;
  readonly header: Header;
  /** These three are known once the frames have been read. A last line that a crash cut off is not damage. */
  damagedLines = 0;
  missingFrames = 0;
  hasEnd = false;
  readonly #changedAt: number;

  /** Throws a Refusal: `bad-input` for damage, `conflict` for a newer format, `not-found` if it cannot be read. */
  constructor(path: string) {
    const { header, changedAt } = readHeader(path);
    this.path = path;
    this.header = header;
    this.#changedAt = changedAt;
  }

  /**
   * The intact frames, in order. The one after damage gets an event that tells of it.
   * Give `endAfterSeq` for a starter that is known to be dead: if it wrote no end, one is made that says it is unknown.
   */
  *frames(endAfterSeq?: number): Generator<Frame, undefined> {
    const seed = seedOf(this.header);
    const lines = readLines(this.path);
    let last: Frame | undefined;
    let toldLines = 0;
    const telling = (frame: Frame): Frame => {
      const count = this.damagedLines - toldLines;
      toldLines = this.damagedLines;
      return count > 0
        ? { ...frame, events: [...(frame.events ?? []), damageEvent(count)].slice(-LIMITS.eventsPerFrame) }
        : frame;
    };
    lines.next();
    for (const { text, isEnded } of lines) {
      const frame = parseJson<Frame>(unseal(text, seed));
      if (!frame && isEnded) this.damagedLines++;
      if (!frame || !(frame.seq > (last?.seq ?? 0))) continue;
      if (last) this.missingFrames += frame.seq - last.seq - 1;
      last = frame;
      this.hasEnd ||= frame.end !== undefined;
      yield telling(frame);
    }
    if (this.hasEnd || endAfterSeq === undefined) return;
    const atSeconds = last?.atSeconds ?? Math.max(0, this.#changedAt - this.header.startedAt) / 1000;
    const seq = Math.max(endAfterSeq, last?.seq ?? 0) + 1;
    yield telling({ seq, atSeconds, end: { exitCode: null, cancelled: false } });
  }
}

function damageEvent(lines: number): JobEvent {
  return { kind: 'damaged', text: `The job's file was damaged before this point: ${formatCount(lines, 'line')} lost.` };
}
