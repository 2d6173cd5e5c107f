import { hostFocus } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { History } from './history.ts';

test('old readings give back what they were sent, with a metric that came and went, and those of long tasks stay for two minutes', () => {
  const history = new History(() => 0);
  const valuesAt = (second) => ({
    'sample.seconds': 1,
    'cpu.cores': 2,
    'farm.busyWorkers': 2,
    'farm.tasksPerSecond': second > 200 ? 10 : 0.1,
    'search.cores': second > 100 ? 0.25 : 0,
    'memory.bytes': second / 7,
    ...(second % 3 === 0 && { progress: second, 'wait.io': 0 }),
  });
  for (let atSeconds = 1; atSeconds <= 200; atSeconds++) {
    history.add({ starter: 's', host: 'h', atSeconds, samples: { [hostFocus('h')]: valuesAt(atSeconds) } });
  }
  const seconds = history.steady.map(({ toSeconds }) => toSeconds);
  expect([seconds[0], seconds.length]).toEqual([83, 118]);
  expect(history.steady.map(({ values }) => values)).toEqual(seconds.map(valuesAt));
  expect(history.spentSeconds).toEqual({ search: 25, job: 238 });
  for (let atSeconds = 201; atSeconds <= 230; atSeconds++) {
    history.add({ starter: 's', host: 'h', atSeconds, samples: { [hostFocus('h')]: valuesAt(atSeconds) } });
  }
  expect(history.steady).toHaveLength(25);
});
