import { LIMITS } from '@scansion/protocol';

/** So much a second, of which what goes unused is saved up for a burst. */
export class Allowance {
  readonly #perSecond: number;
  readonly #burstSeconds: number;
  /** When all that has been taken will have been earned again. */
  #wholeAtMs = 0;

  constructor(perSecond: number, burstSeconds: number = LIMITS.burstSeconds) {
    this.#perSecond = perSecond;
    this.#burstSeconds = burstSeconds;
  }

  get isWhole(): boolean {
    return this.#wholeAtMs <= performance.now();
  }

  /** Takes nothing if there is not enough. */
  take(amount = 1, nowMs = performance.now()): boolean {
    const owedMs = Math.max(0, this.#wholeAtMs - nowMs) + (1000 * amount) / this.#perSecond;
    if (owedMs > 1000 * this.#burstSeconds) return false;
    this.charge(amount, nowMs);
    return true;
  }

  /** For what is known only afterwards. Nothing can be taken until a debt is paid off. */
  charge(amount: number, nowMs = performance.now()): void {
    this.#wholeAtMs = Math.max(this.#wholeAtMs, nowMs) + (1000 * amount) / this.#perSecond;
  }
}
