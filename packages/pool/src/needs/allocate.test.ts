import { expect, test } from 'vitest';
import { allocate, asSizeFlag } from './allocate.ts';
import { after, MiB } from './runs.fixture.ts';

const NOTHING = { cores: null, memoryBytes: null };
const model = after([{ peak: 1000, wantedCores: 3.8 }]);
const warningsFor = (request: object, needs = model) => allocate({ ...NOTHING, ...request }, needs).warnings;

test('a request wins over the model, and the model over the default', () => {
  expect(allocate(NOTHING, null).allocation).toMatchObject({ cores: 1, memoryBytes: 256 * MiB, coresFrom: 'default' });
  expect(allocate({ cores: 3, memoryBytes: null }, model)).toEqual({
    allocation: { cores: 3, coresFrom: 'request', memoryBytes: 1320 * MiB, memoryFrom: 'model' },
    warnings: [],
  });
});

test('what is filled in has a floor', () => {
  expect(allocate(NOTHING, after([1])).allocation.memoryBytes).toBe(64 * MiB);
  expect(allocate(NOTHING, after([{ peak: 40, isLowerBound: true }])).allocation.memoryFrom).toBe('default');
});

test('a request that is far off either way is flagged, with the flag to use', () => {
  expect(warningsFor({ memoryBytes: 500 * MiB, cores: 16 })).toEqual([
    'The job asks for 500 MiB of memory, but 1 similar run needed about 1000 MiB. ' +
      'It may run out of memory: use --memory 1.3G, or leave it out.',
    'The job asks for 16 cores, but 1 similar run needed about 3.8 cores. ' +
      'It may wait for cores that it will not use: use --cores 4, or leave it out.',
  ]);
  expect(warningsFor({ memoryBytes: 8192 * MiB, cores: 1 })).toEqual([
    expect.stringMatching(/8 GiB.*will not use/),
    expect.stringMatching(/1 core,.*slowly/),
  ]);
  expect(warningsFor({ memoryBytes: 2048 * MiB, cores: 6 })).toEqual([]);
});

test('a run that died shows that a request is too low, and never that it is too high', () => {
  const died = after([{ peak: 100, diedOfMemory: true }]);
  expect(warningsFor({ memoryBytes: 100 * MiB }, died)).toEqual([expect.stringMatching(/more than 100 MiB.*200M/)]);
  expect(warningsFor({ memoryBytes: 8192 * MiB, cores: 16 }, died)).toEqual([]);
});

test('a size for a flag is rounded up', () => {
  expect([1, 100.2 * MiB, 1024 * MiB, 1025 * MiB].map(asSizeFlag)).toEqual(['1M', '101M', '1G', '1.1G']);
});
