// Every frame is written here before it is sent, and stays until the server has committed it; in a recording, for good.
// What the disk will not take waits in memory, and follows when there is room.
import { type Frame, formatCount, LIMITS } from '@scansion/protocol';
import { describeFault } from './file-faults.ts';
import { type Header, LONGEST_LINE_BYTES, NEWLINE, parseJson, seal, seedOf, unseal } from './format.ts';
import type { SpoolFile } from './spool-file.ts';

export interface SpoolOptions {
  /** Without one, all stays in memory. */
  file?: SpoolFile | undefined;
  isRecording?: boolean;
  warn(message: string): void;
}

export class Spool {
  readonly header: Header;
  readonly file: SpoolFile | undefined;
  readonly isRecording: boolean;
  /** Called when frames that waited are found to be damaged. */
  onDamage = () => {};
  readonly #warn: (message: string) => void;
  readonly #seed: number;
  /** They count as following the file's end, so `#sentBytes` may lie among them. */
  #unwritten: Buffer[] = [];
  #unwrittenBytes = 0;
  #sentBytes: number;
  #newest = '';
  #fault: string | undefined;

  constructor(header: Header, { file, isRecording = false, warn }: SpoolOptions) {
    this.header = header;
    this.file = file;
    this.isRecording = isRecording;
    this.#warn = warn;
    this.#seed = seedOf(header);
    this.#sentBytes = file?.startBytes ?? 0;
  }

  get isEmpty(): boolean {
    return this.#sentBytes === this.#endBytes;
  }

  get #endBytes(): number {
    return (this.file?.endBytes ?? 0) + this.#unwrittenBytes;
  }

  /** The job starts later than its spool, by the time that its tools take to get ready. */
  markStart(): void {
    this.header.startedAt = Date.now();
    this.#onDisk((file) => file.redate(this.header));
  }

  /** Says whether the line was kept. The job's last frame is kept even past the cap. */
  append(line: string, isLast: boolean): boolean {
    const bytes = Buffer.from(seal(line, this.#seed));
    const cappedBytes = this.isRecording ? this.#unwrittenBytes : this.#endBytes;
    const isKept = isLast || cappedBytes + bytes.length <= LIMITS.spoolBytes;
    if (isKept) {
      this.#unwritten.push(bytes);
      this.#unwrittenBytes += bytes.length;
      this.#newest = line;
    }
    // A full spool must go on changing, which is how another machine knows that its starter lives.
    if (!isKept) this.#onDisk((file) => file.redate(this.header));
    this.#onDisk((file) => this.#flush(file));
    return isKept;
  }

  /** The oldest lines that wait, and what to call once the server has them. */
  nextBatch(): { lines: string[]; delivered(): void } {
    const bytes = this.#readWaiting();
    const lines: string[] = [];
    let [length, isDamaged] = [0, false];
    while (length < bytes.length && lines.length < LIMITS.framesPerBatch - 1) {
      const end = bytes.indexOf(NEWLINE, length) + 1;
      if (end === 0 && length > 0) break;
      const line = unseal(bytes.toString('utf8', length, end || bytes.length), this.#seed);
      if (line) lines.push(line);
      else isDamaged = true;
      length = end || bytes.length;
    }
    // The newest frame may be the job's end, which must arrive.
    if (isDamaged && this.#sentBytes + length === this.#endBytes) lines.push(this.#newest);
    return { lines, delivered: () => this.#advance(length, isDamaged) };
  }

  /** Says whether a file is left. A spool that has been delivered is removed. */
  close(): boolean {
    const { file } = this;
    if (!file) return false;
    try {
      if (this.isEmpty && !this.isRecording) {
        file.remove();
        return false;
      }
      if (this.#unwritten.length > 0 && !this.#onDisk(() => this.#flush(file))) this.#saveEnd(file);
      file.keep();
      return true;
    } catch (error) {
      this.#warn(`Cannot save ${file.path}: ${describeFault(error)}.`);
      return false;
    }
  }

  #saveEnd(file: SpoolFile): void {
    const { seq, atSeconds, end, status } = parseJson<Frame>(this.#newest) ?? {};
    const text = `The disk was full, so the last ${formatCount(this.#unwritten.length, 'frame')} could not be saved.`;
    const brief = { seq, atSeconds, end, status: { totals: status?.totals }, events: [{ kind: 'spool-full', text }] };
    file.appendLast(Buffer.from(seal(JSON.stringify(brief), this.#seed)));
    this.#warn(`${text} ${file.path} has the rest, and how the job ended.`);
  }

  #readWaiting(): Buffer {
    let skipBytes = this.#sentBytes - (this.file?.endBytes ?? 0);
    if (this.file && skipBytes < 0) return this.file.read(this.#sentBytes, LONGEST_LINE_BYTES);
    const first = this.#unwritten.findIndex(({ length }) => {
      skipBytes -= length;
      return skipBytes < 0;
    });
    const lines = first < 0 ? [] : this.#unwritten.slice(first, first + LIMITS.framesPerBatch);
    return Buffer.concat(lines, Math.min(LONGEST_LINE_BYTES, bytesIn(lines)));
  }

  #advance(bytes: number, isDamaged: boolean): void {
    this.#sentBytes += bytes;
    if (isDamaged) {
      this.onDamage();
      this.#onDisk((file) => {
        const copy = this.isRecording ? '' : ` A copy is kept as ${file.copyAside()}.`;
        this.#warn(`${file.path} was damaged while the job ran, and some frames are lost.${copy}`);
      });
    }
    if (!this.isEmpty || this.isRecording) return;
    [this.#unwritten, this.#unwrittenBytes] = [[], 0];
    this.#onDisk((file) => file.empty());
    this.#sentBytes = this.#endBytes;
  }

  #flush(file: SpoolFile): void {
    for (let line = this.#unwritten[0]; line; line = this.#unwritten[0]) {
      file.append(line);
      this.#unwrittenBytes -= line.length;
      this.#unwritten.shift();
    }
  }

  /** Says whether the disk took it. Each kind of fault is told once. */
  #onDisk(work: (file: SpoolFile) => void): boolean {
    if (!this.file) return false;
    try {
      work(this.file);
      return true;
    } catch (error) {
      const fault = describeFault(error);
      const next = 'The job runs on, and its frames wait in memory.';
      if (fault !== this.#fault) this.#warn(`Cannot write to ${this.file.path}: ${fault}. ${next}`);
      this.#fault = fault;
      return false;
    }
  }
}

const bytesIn = (lines: Buffer[]) => lines.reduce((sum, { length }) => sum + length, 0);
