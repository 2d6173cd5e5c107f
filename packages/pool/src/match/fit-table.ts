// Whether each waiting job fits each host by size: a row a job, and a column for each 32 hosts. A host's report
// rewrites one column from flat arrays, since visiting an object for each job is several times slower.
import type { Waiting } from './decide.ts';
import { bitOf, wordOf } from './host-set.ts';
import type { Moment, Offer } from './offer.ts';
import { leastBytesOf, SOURCES } from './room.ts';

const MOMENTS = ['now', 'emptied'] as const;

export class FitTable {
  readonly columns: Record<Moment, Int32Array[]> = { now: [], emptied: [] };
  readonly #cores: number[] = [];
  readonly #bytes: number[] = [];
  readonly #leastBytes: number[] = [];
  readonly #coreSources: number[] = [];
  readonly #byteSources: number[] = [];
  readonly #freeRows: number[] = [];

  /** Returns the job's row. */
  add(job: Waiting, offers: Offer[]): number {
    const { cores, coresFrom, memoryBytes, memoryFrom } = job.allocation;
    const row = this.#freeRows.pop() ?? this.#cores.length;
    this.#cores[row] = cores;
    this.#bytes[row] = memoryBytes;
    this.#leastBytes[row] = leastBytesOf(job);
    this.#coreSources[row] = SOURCES[coresFrom];
    this.#byteSources[row] = SOURCES[memoryFrom];
    for (const offer of offers) this.#fill(offer, row, row + 1);
    return row;
  }

  delete(row: number): void {
    this.#freeRows.push(row);
  }

  /** Returns whether the host now fits other jobs than it did. */
  refit(offer: Offer): boolean {
    return this.#fill(offer, 0, this.#cores.length);
  }

  #column(moment: Moment, word: number): Int32Array {
    const column = this.columns[moment][word];
    if (column && column.length >= this.#cores.length) return column;
    const longer = new Int32Array(2 * this.#cores.length);
    if (column) longer.set(column);
    this.columns[moment][word] = longer;
    return longer;
  }

  #fill(offer: Offer, fromRow: number, toRow: number): boolean {
    const [cores, bytes, coreSources, byteSources] = [this.#cores, this.#bytes, this.#coreSources, this.#byteSources];
    const leastBytes = this.#leastBytes;
    const bit = bitOf(offer.slot);
    let changes = 0;
    for (const moment of MOMENTS) {
      const { mostCores, mostBytes, memoryBytes: freeBytes } = offer[moment];
      const column = this.#column(moment, wordOf(offer.slot));
      for (let row = fromRow; row < toRow; row++) {
        const hasCores = (cores[row] ?? 0) <= (mostCores[coreSources[row] ?? 0] ?? 0);
        const hasMemory = (bytes[row] ?? 0) <= (mostBytes[byteSources[row] ?? 0] ?? 0);
        const hasLeast = (leastBytes[row] ?? 0) <= freeBytes;
        const word = column[row] ?? 0;
        const change = (word ^ -(+hasCores & +hasMemory & +hasLeast)) & bit;
        column[row] = word ^ change;
        changes |= change;
      }
    }
    return changes !== 0;
  }
}
