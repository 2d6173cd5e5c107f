// Divide and conquer: a merge sort of words in shared memory. Threads sort the leaves, and this thread merges them.
//   node examples/sort.mjs [--words 4000000] [--workers 1] [--cutoff 50000]
import { randomFillSync } from 'node:crypto';
import { parseArgs } from 'node:util';
import { divideAndConquer, phase, threaded } from 'scansion/skeletons';
import { byWord, WORD_BYTES } from './tasks/sort.mjs';

const { values: flags } = parseArgs({
  options: {
    words: { type: 'string', default: '4000000' },
    workers: { type: 'string', default: '1' },
    cutoff: { type: 'string', default: '50000' },
  },
});
const count = Number(flags.words);

phase('make words');
const letters = randomFillSync(new Uint8Array(new SharedArrayBuffer(count * WORD_BYTES)));
for (let at = 0; at < letters.length; at++) letters[at] = 97 + (letters[at] % 26);
const compare = byWord(letters);

function merge([left, right]) {
  const merged = new Uint32Array(left.length + right.length);
  for (let l = 0, r = 0; l + r < merged.length; ) {
    const fromLeft = r === right.length || (l < left.length && compare(left[l], right[r]) <= 0);
    merged[l + r] = fromLeft ? left[l++] : right[r++];
  }
  return merged;
}

phase('sort');
const order = await divideAndConquer(
  { letters, from: 0, to: count },
  {
    name: 'sort',
    size: ({ from, to }) => to - from,
    divide(range) {
      const middle = Math.floor((range.from + range.to) / 2);
      return [
        { ...range, to: middle },
        { ...range, from: middle },
      ];
    },
    solve: threaded(new URL('./tasks/sort.mjs', import.meta.url), 'sortRange'),
    combine: merge,
    cutoff: Number(flags.cutoff),
    workers: Number(flags.workers),
  },
);

phase('check');
if (!order.every((word, at) => at === 0 || compare(order[at - 1], word) <= 0)) throw new Error('Out of order.');
console.log(`Sorted ${order.length} words.`);
