// An experiment starts only while the observed cost and its own predicted cost fit.
import type { History } from '../history.ts';

/** Of the job's CPU time, or of one core's if the job uses less. */
export const COST_BUDGET = 0.02;
/** An experiment runs for about this long before it is judged again, and the job goes on meanwhile. */
const AHEAD_SECONDS = 3;

export class Budget {
  /** As a share, like the budget. */
  readonly observed: number;
  #leftSeconds: number;

  /** A history goes back about two minutes, so what was not spent long ago cannot be spent now. */
  constructor({ spentSeconds, latest }: History) {
    const { search: spent, job: used } = spentSeconds;
    const ahead = Math.max(1, latest?.values['cpu.cores'] ?? 0) * AHEAD_SECONDS;
    this.observed = spent / (used || 1);
    this.#leftSeconds = COST_BUDGET * (used + ahead) - spent;
  }

  /** Whether this much CPU time may be spent. If so, it is set aside. */
  grant(predictedSeconds: number): boolean {
    if (predictedSeconds > this.#leftSeconds) return false;
    this.#leftSeconds -= predictedSeconds;
    return true;
  }

  grantCores(predictedCores: number): boolean {
    return this.grant(predictedCores * AHEAD_SECONDS);
  }
}
