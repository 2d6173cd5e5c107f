// Whether each waiting job fits each host by size: a row a job, and a column for each 32 hosts. A host's report
// rewrites one column from flat arrays, since visiting an object for each job is several times slower.
// A plain scan takes over 20 ms for each report in a full pool of 1,000 hosts, which would be all of the server's core.
import { bitOf, wordOf } from './host-set.ts';
import type { Offer } from './offer.ts';
import { RESOURCES } from './resources/index.ts';
import type { Ask, Free, Moment } from './resources/resource.ts';

const MOMENTS = ['now', 'emptied'] as const;

export class FitTable {
  readonly columns: Record<Moment, Int32Array[]> = { now: [], emptied: [] };
  /** For each resource, the asks by row. */
  readonly #asks = RESOURCES.map(() => ({ amounts: [] as number[], sources: [] as number[], leasts: [] as number[] }));
  readonly #freeRows: number[] = [];
  /** By row, 1 or 0 for the host at hand. */
  readonly #fits: number[] = [];

  /** Returns the job's row. */
  add(asks: Ask[], offers: Offer[]): number {
    const row = this.#freeRows.pop() ?? this.#fits.push(0) - 1;
    for (const [index, { amounts, sources, leasts }] of this.#asks.entries()) {
      ({ amount: amounts[row], source: sources[row], least: leasts[row] } = asks[index] as Ask);
    }
    for (const offer of offers) this.#fill(offer, row, row + 1);
    return row;
  }

  delete(row: number): void {
    this.#freeRows.push(row);
  }

  /** Returns whether the host now fits other jobs than it did. */
  refit(offer: Offer): boolean {
    return this.#fill(offer, 0, this.#fits.length);
  }

  #column(moment: Moment, word: number): Int32Array {
    const column = this.columns[moment][word];
    if (column && column.length >= this.#fits.length) return column;
    const longer = new Int32Array(2 * this.#fits.length);
    if (column) longer.set(column);
    this.columns[moment][word] = longer;
    return longer;
  }

  #fill(offer: Offer, fromRow: number, toRow: number): boolean {
    const [fits, bit] = [this.#fits, bitOf(offer.slot)];
    let changes = 0;
    for (const moment of MOMENTS) {
      for (let row = fromRow; row < toRow; row++) fits[row] = 1;
      this.#asks.forEach(({ amounts, sources, leasts }, index) => {
        const { amount, most } = offer[moment].free[index] as Free;
        for (let row = fromRow; row < toRow; row++) {
          const isEnough = +((amounts[row] ?? 0) <= (most[sources[row] ?? 0] ?? 0)) & +((leasts[row] ?? 0) <= amount);
          fits[row] = (fits[row] ?? 0) & isEnough;
        }
      });
      const column = this.#column(moment, wordOf(offer.slot));
      for (let row = fromRow; row < toRow; row++) {
        const word = column[row] ?? 0;
        const change = (word ^ -(fits[row] ?? 0)) & bit;
        column[row] = word ^ change;
        changes |= change;
      }
    }
    return changes !== 0;
  }
}
