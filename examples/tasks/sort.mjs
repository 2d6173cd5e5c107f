import { transfer } from 'scansion/skeletons';

export const WORD_BYTES = 8;

/** Compares two words by their numbers. */
export const byWord = (letters) => (a, b) => {
  for (let at = 0; at < WORD_BYTES; at++) {
    const difference = letters[a * WORD_BYTES + at] - letters[b * WORD_BYTES + at];
    if (difference !== 0) return difference;
  }
  return 0;
};

export function sortRange({ letters, from, to }) {
  const order = Uint32Array.from({ length: to - from }, (_, at) => from + at).sort(byWord(letters));
  return transfer(order, [order.buffer]);
}
