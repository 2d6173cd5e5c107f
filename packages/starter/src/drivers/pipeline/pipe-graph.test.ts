import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findChains } from './pipe-graph.ts';

/** "a<1>2" is a process that reads pipe 1 and writes pipe 2. */
function chainsOf(...processes) {
  const ends = processes.map((text) => ({
    member: text.match(/^\w+/)[0],
    input: text.match(/<(\d+)/)?.[1],
    output: text.match(/>(\d+)/)?.[1],
  }));
  return findChains(ends).map((chain) => chain.map(({ members }) => members.join('+')).join(' | '));
}

test.each([
  [['sh', 'wc<2', 'cat>1', 'xz<1>2'], ['cat | xz | wc']],
  [['sh<8>9', 'cat<8>1', 'xz<1>9'], ['cat | xz']],
  [['seq>1', 'sh<1>2', 'sleep<1>2', 'wc<2'], ['seq | sh+sleep | wc']],
  [
    ['a>1', 'b<1', 'c>2', 'd<2'],
    ['a | b', 'c | d'],
  ],
  [['seq>1', 'sh<1>2', 'curl<1>7', 'wc<2'], ['seq | sh | wc']],
  [['make>9', 'cc>9'], []],
  [['a<1>2', 'b<2>1'], []],
])('%j is %j', (processes, chains) => {
  expect(chainsOf(...processes)).toEqual(chains);
});

test('any plumbing gives chains with no stage twice', () => {
  const pipe = fc.option(fc.nat(5).map(String), { nil: undefined });
  fc.assert(
    fc.property(fc.array(fc.record({ member: fc.nat(), input: pipe, output: pipe })), (ends) =>
      findChains(ends).every((chain) => new Set(chain.map(({ key }) => key)).size === chain.length),
    ),
    { seed: 1 },
  );
});
