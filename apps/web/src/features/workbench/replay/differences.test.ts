import { expect, test } from 'vitest';
import { differencesOf, type ReplayedJob, readingAt } from './differences.ts';

type Firing = [fromSeconds: number, toSeconds: number, workers: number];

const replayed = (firings: Firing[]) => ({
  samples: 60,
  noDataSamples: 0,
  stretches: firings.map(([fromSeconds, toSeconds, value]) => ({
    fromSeconds,
    toSeconds,
    summary: `From ${fromSeconds}`,
    proposal: { knob: 'workers', value },
  })),
});
const job = (draft: Firing[], saved: Firing[]) => ({ draft: replayed(draft), saved: replayed(saved) }) as ReplayedJob;

test('a draft differs where it alone fires, or asks for another value, and not for its wording', () => {
  expect(differencesOf(job([[2, 9, 4]], [[5, 9, 4]]))).toEqual([{ fromSeconds: 2, toSeconds: 5 }]);
  expect(differencesOf(job([[2, 9, 4]], [[2, 9, 8]]))).toEqual([{ fromSeconds: 2, toSeconds: 9 }]);
  expect(differencesOf(job([[3, 3, 4]], []))).toEqual([{ fromSeconds: 3, toSeconds: 3 }]);
  const reworded = job(
    [
      [2, 5, 4],
      [5, 9, 4],
    ],
    [[2, 9, 4]],
  );
  expect(differencesOf(reworded)).toEqual([]);
});

test('a moment is read for both sides', () => {
  expect(readingAt(job([[2, 9, 4]], [[5, 9, 4]]), 3)).toBe('0:03. Draft: workers = 4. Saved: quiet');
});
