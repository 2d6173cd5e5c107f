// Which hosts are known to be unable to enter each directory. Any other host is taken to have it.
import { HostSet } from './host-set.ts';

export interface Closed {
  hosts: HostSet;
  /** By slot, what the system said. */
  problems: Map<number, string>;
}

export class ClosedDirectories {
  readonly #byPath = new Map<string, Closed>();

  get(path: string | null | undefined): Closed | undefined {
    return path && this.#byPath.size > 0 ? this.#byPath.get(path) : undefined;
  }

  /** Returns whether the host has just come to have the directory, or to lack it. */
  set(path: string, slot: number, problem: string | null): boolean {
    const closed = this.#byPath.get(path) ?? { hosts: new HostSet(), problems: new Map() };
    if (problem === null) closed.problems.delete(slot);
    else closed.problems.set(slot, problem);
    if (closed.problems.size > 0) this.#byPath.set(path, closed);
    else this.#byPath.delete(path);
    return closed.hosts.set(slot, problem !== null);
  }

  forgetPath(path: string): boolean {
    return this.#byPath.delete(path);
  }

  forgetHost(slot: number): void {
    for (const path of this.#byPath.keys()) this.set(path, slot, null);
  }
}
