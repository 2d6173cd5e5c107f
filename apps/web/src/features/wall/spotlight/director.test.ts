import type { News, RunningJob } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Cues, direct, SHORTEST_SECONDS, type Stage } from './director.ts';

type Told = [second: number, kind: News['kind'], job: string];

const running = (id: string, tone = 'info') => ({ id, headline: { tone } }) as RunningJob;

/** Each change of scene, as "second kind job". */
function play(story: Told[], seconds: number, cuesAt: (second: number) => Partial<Cues> = () => ({})): string[] {
  const all = story.map(([second, kind, job], id) => ({ id, at: second * 1000, kind, job, tone: 'info' }) as News);
  let stage: Stage = { scene: null, told: null };
  const changes: string[] = [];
  for (let second = 0; second < seconds; second++) {
    const at = second * 1000;
    const news = all
      .filter((each) => each.at <= at)
      .toReversed()
      .slice(0, 30);
    const before = stage.scene;
    stage = direct(stage, { news, jobs: [], at, chosen: null, isHeld: false, ...cuesAt(second) });
    expect(stage.told?.length).toBeLessThanOrEqual(30);
    if (stage.scene !== before)
      changes.push(`${second} ${stage.scene?.kind ?? 'nothing'} ${stage.scene?.job ?? ''}`.trim());
  }
  return changes;
}

test("a job's story is told in order, each part for long enough to read, and then the wall rests", () => {
  const story: Told[] = [
    [1, 'match', 'a'],
    [5, 'finding', 'a'],
    [14, 'action', 'a'],
    [21, 'verdict', 'a'],
    [22, 'end', 'a'],
  ];
  expect(play(story, 300)).toEqual([
    '1 match a',
    '9 finding a',
    '14 action a',
    '21 verdict a',
    '31 end a',
    '211 nothing',
  ]);
});

test('a trial keeps the spotlight until its verdict, and other news then has its turn', () => {
  const story: Told[] = [
    [1, 'action', 'a'],
    [2, 'end', 'c'],
    [3, 'finding', 'b'],
    [12, 'verdict', 'a'],
  ];
  expect(play(story, 40)).toEqual(['1 action a', '12 verdict a', '22 finding b', '32 end c']);
});

test('a wall that is switched on does not go through the past, but shows the last verdict', () => {
  const story: Told[] = [
    [-9, 'finding', 'b'],
    [-8, 'action', 'a'],
    [-1, 'verdict', 'a'],
    [-1, 'finding', 'a'],
  ];
  expect(play(story, 35)).toEqual(['0 verdict a', '10 finding a']);
});

test('with no news it goes round the jobs that have a fault', () => {
  const jobs = [running('a', 'warning'), running('b', 'critical'), running('c')];
  expect(play([], 50, () => ({ jobs }))).toEqual(['0 now a', '20 now b', '40 now a']);
});

test("it stays on a presenter's job, and does not move under a hand", () => {
  const story: Told[] = [
    [1, 'finding', 'a'],
    [2, 'finding', 'b'],
  ];
  expect(play(story, 19, (second) => ({ chosen: second < 3 ? null : 'c' }))).toEqual(['1 finding a', '3 now c']);
  expect(play(story, 30, (second) => ({ isHeld: second < 25 }))).toEqual(['1 finding a', '25 finding b']);
});

test('no flood of news makes it flicker', () => {
  const kind = fc.constantFrom<News['kind']>('match', 'finding', 'action', 'verdict', 'end');
  const stories = fc.array(fc.tuple(fc.nat(60), kind, fc.constantFrom('a', 'b', 'c')), { maxLength: 120, size: 'max' });
  const property = fc.property(stories, (story) => {
    const changes = play(
      story.toSorted((a, b) => a[0] - b[0]),
      90,
    ).map((change) => change.split(' '));
    for (const [index, [second, , job]] of changes.slice(1).entries()) {
      const [before, , jobBefore] = changes[index];
      expect(Number(second) - Number(before)).toBeGreaterThanOrEqual(job === jobBefore ? SHORTEST_SECONDS : 6);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 40 });
});
