import { RULE_MODES } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { EXAMPLE } from './example.fixture.ts';
import { checkRule, parseRule, withMode, withTest } from './index.ts';

const BARE = '# About it.\nid: r  # its name\n\nwhen: cpu.cores > 1.0004\nsay: >-\n  Busy.\n';
const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

const LAYOUTS = [
  BARE,
  BARE.trimEnd(),
  BARE.replace(/^/gm, '  '),
  `---\n${BARE}# The end.\n...\n`,
  `${BARE}tests:\n`,
  `${BARE}tests: # none yet\nfor: 2s\n`,
  `${BARE}TESTS:\n- given: {}  # nothing\n  expect: no-data\n# Below.\nfor: 2s\n`,
  `${BARE}tests:\n    -   given: { cpu.cores: 2 }\n        expect: fires\n        say: >-\n          Busy.\n\n`,
  `${BARE}tests: [{ given: {}, expect: no-data }, ]\n`,
  '{ id: r, when: cpu.cores > 1.0004, say: Busy. }',
  JSON.stringify({ id: 'r', when: 'cpu.cores > 1.0004', say: 'Busy.' }, null, 2),
].flatMap((text) => [text, windows(text)]);

/** An edit that only adds leaves the old text whole, on either side of one place. */
function expectOnlyAdded(text: string, edited: string) {
  let same = 0;
  while (same < text.length && text[same] === edited[same]) same++;
  expect(edited.slice(0, same) + edited.slice(same + edited.length - text.length)).toBe(text);
  if (text.includes('\r')) expect(edited).not.toMatch(/(?<!\r)\n/);
}

test.each(LAYOUTS)('a mode and a test are added to %j, and nothing else changes', (text) => {
  expect(withMode(text, 'act')).toBe(text);
  const shadowed = withMode(text, 'shadow');
  expectOnlyAdded(text, shadowed);
  expect(parseRule(shadowed, 'r').mode).toBe('shadow');

  const tested = withTest(text, { 'cpu.cores': 1.23456, 'memory.bytes': 9 }, 'a: "b" #\nc');
  expectOnlyAdded(text, tested);
  const added = { name: 'a: "b" # c', given: { 'cpu.cores': 1.23 }, expect: 'fires' };
  expect(parseRule(tested, 'r').tests).toEqual([...parseRule(text, 'r').tests, added]);
});

test.each(['mode: shadow  # for now', 'Mode:   "shadow"', "mode:\n  'shadow'"])(
  'only the word of %j changes',
  (line) => {
    const text = windows(`${BARE}${line}\nfor: 2s\n`);
    for (const mode of RULE_MODES) expect(withMode(text, mode)).toBe(text.replace('shadow', mode));
  },
);

test('a rule with a mistake can still be switched off', () => {
  expect(withMode('id: r\nwhen: nope\n', 'off')).toBe('id: r\nmode: off\nwhen: nope\n');
});

test.each(['[]', 'null'])('a test takes the place of %s', (empty) => {
  expect(withTest(`${BARE}tests: ${empty} # none\n`, {}, '')).toBe(
    `${BARE}tests: # none\n  - given: {}\n    expect: no-data\n`,
  );
});

test('a test keeps the digits that decide it, and expects the setting', () => {
  expect(withTest(BARE, { 'cpu.cores': 1.000512345 }, '')).toContain('cpu.cores: 1.001\n');
  const moment = { 'farm.busyShare': 1, 'farm.workers': 2, 'model.bestWorkers': 5, 'model.gainAtBest': 2 };
  const text = withTest(EXAMPLE, moment, 'now');
  expect(text).toMatch(/expect:\n +workers: 5\n$/);
  expect(checkRule(text).tests).toMatchObject([{ fault: null }, { name: 'now', fault: null }]);
});

test('a test that would not fit is refused', () => {
  expect(() => withTest(`${BARE}#`.padEnd(65_530, 'x'), {}, '')).toThrow(/cannot be added.*over 64 KiB/);
});
