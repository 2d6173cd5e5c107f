import { LIMITS } from '@scansion/protocol';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { extend, styledRuns } from './terminalText.ts';

const shown = (text: string) =>
  styledRuns(text)
    .map((run) => run.text)
    .join('');

describe('what is shown', () => {
  test.each([
    ['a progress bar', '10%\r50%\r100%\ndone', '100%\ndone'],
    ['a bar that waits at the start of its line', '10%\r50%\r', '50%'],
    ['a bar redrawn by moving the cursor', 'one\x1b[2K\x1b[1Gtwo', 'two'],
    ['Windows line ends', 'a\r\nb\r\n', 'a\nb\n'],
    ['a window title', '\x1b]0;title\x07text', 'text'],
    ['a link', '\x1b]8;;javascript:x\x1b\\text\x1b]8;;\x1b\\', 'text'],
    ['half an escape', 'text\x1b[3', 'text'],
    ['markup', '<b>&amp;</b>', '<b>&amp;</b>'],
  ])('%s', (_, written, expected) => expect(shown(written)).toBe(expected));

  test('no escape or carriage return is ever shown', () => {
    const pieces = fc.constantFrom(
      '\x1b',
      '[',
      ']',
      '3',
      '1',
      ';',
      'm',
      'K',
      '\r',
      '\n',
      '\x07',
      'a',
      '38;5;',
      '38;2;',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => {
        const text = shown(parts.join(''));
        return !text.includes('\x1b') && !text.includes('\r');
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

describe('colours', () => {
  test('named, numbered and exact', () => {
    const runs = styledRuns('\x1b[1;31ma\x1b[0mb\x1b[38;5;196mc\x1b[38;2;1;2;3md');
    expect(runs.map((run) => run.colour)).toEqual(['#ff8a80', undefined, 'rgb(255, 0, 0)', 'rgb(1, 2, 3)']);
    expect(runs[0]?.decorations).toEqual(['bold']);
  });

  test('outlast the drawing that switched them on', () => {
    expect(styledRuns('\x1b[31m10%\r20%')).toMatchObject([{ text: '20%', colour: '#ff8a80' }]);
  });
});

describe('a transcript', () => {
  const earlier = { text: 'a', cut: true };

  test('is continued by an update and replaced by a snapshot', () => {
    expect(extend(earlier, { text: 'b', continues: true, cut: false })).toEqual({ text: 'ab', cut: true });
    expect(extend(earlier, { text: 'b', continues: false, cut: false })).toEqual({ text: 'b', cut: false });
  });

  test('keeps only its last whole lines', () => {
    const text = 'a line\n'.repeat(LIMITS.outputCharsShown / 4);
    const kept = extend({ text: '', cut: false }, { text, continues: true, cut: false });
    expect(kept.cut).toBe(true);
    expect(kept.text.length).toBeLessThanOrEqual(LIMITS.outputCharsShown);
    expect(kept.text.startsWith('a line\n')).toBe(true);
  });
});
