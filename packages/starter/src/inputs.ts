import type { Inputs } from '@scansion/protocol';

/** Of the files that a command names. Undefined if it names none. */
export function describeInputs(_argv: readonly string[], _directory: string): Inputs | undefined {
  return undefined;
}
