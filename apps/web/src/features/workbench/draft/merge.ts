// Changes between texts, by whole lines, so that a merge never splices two people's words into one expression.
import { diff } from '@codemirror/merge';
import { ChangeSet, Text } from '@codemirror/state';

interface Edit {
  from: number;
  to: number;
  insert: string;
}

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The first character that is no surrogate and no control, and the most lines that can be told apart from there. */
const CODES = { first: 0x100, count: 0xd700 };

export function editsBetween(before: string, after: string): Edit[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  if (old.length + fresh.length > CODES.count) return [{ from: 0, to: before.length, insert: after }];
  // The library compares characters, so each distinct line becomes one.
  const codes = new Map([...new Set([...old, ...fresh])].map((line, index) => [line, CODES.first + index]));
  const encode = (lines: string[]) => lines.map((line) => String.fromCharCode(codes.get(line) ?? 0)).join('');
  const starts = [0];
  for (const line of old) starts.push((starts.at(-1) ?? 0) + line.length);
  return diff(encode(old), encode(fresh), { scanLimit: 2000 }).map(({ fromA, toA, fromB, toB }) => ({
    from: starts[fromA] ?? 0,
    to: starts[toA] ?? 0,
    insert: fresh.slice(fromB, toB).join(''),
  }));
}

const isSame = (a: Edit, b: Edit) => a.from === b.from && a.to === b.to && a.insert === b.insert;
const collide = (a: Edit, b: Edit) => (a.from < b.to && b.from < a.to) || (a.from === b.from && a.to === b.to);
const ended = (text: string) => text.replaceAll('\r\n', '\n').replace(/(?<!\n)$/, '\n');

/** Both sets of changes to `base`, or null if they change the same lines. */
export function combine(base: string, mine: string, theirs: string): string | null {
  const start = ended(base);
  const myEdits = editsBetween(start, ended(mine));
  const theirEdits = editsBetween(start, ended(theirs)).filter((edit) => !myEdits.some((own) => isSame(own, edit)));
  if (myEdits.some((own) => theirEdits.some((edit) => collide(own, edit)))) return null;
  const edits = [...myEdits, ...theirEdits].sort((a, b) => a.from - b.from || a.to - b.to);
  return ChangeSet.of(edits, start.length, '\n')
    .apply(Text.of(start.split('\n')))
    .toString();
}
