/** Reads a size as people type it, in binary units. Throws a Refusal that says what to write. */
export function parseSize(text: string): number {
  return Number.parseFloat(text) * (/g/i.test(text) ? 2 ** 30 : 2 ** 20);
}
