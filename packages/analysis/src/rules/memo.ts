import type { Variables } from './variables.ts';

/** Lets a rule compute each of its own values only when it is read, and at most once for one set of variables. */
export class Memo {
  #count = 0;

  /** Forgets what was computed. Every evaluation of the rule starts with this. */
  begin(): void {
    this.#count++;
  }

  once<Result>(compute: (variables: Variables) => Result): (variables: Variables) => Result {
    let computedAt = -1;
    let result: Result;
    return (variables) => {
      if (computedAt !== this.#count) {
        result = compute(variables);
        computedAt = this.#count;
      }
      return result;
    };
  }
}
