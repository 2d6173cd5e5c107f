// Where things stand in a YAML text: a key, a value, or a stretch of the string that a scalar holds.
import { isMap, isNode, isScalar, isSeq, type Node, type Scalar } from 'yaml';

export type Path = PropertyKey[];

export interface Span {
  start: number;
  end: number;
}

/** The key and the value at the end of a path; failing that, the nearest above it. */
export function entryAt(root: unknown, path: Path): { key?: Node; value?: Node; isExact: boolean } {
  let found: { key?: Node; value?: Node } = { value: isNode(root) ? root : undefined };
  for (const step of path) {
    const { value } = found;
    const item = isSeq(value) && typeof step === 'number' ? value.items[step] : undefined;
    const pair = isMap(value) ? value.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    if (isNode(item)) found = { value: item };
    else if (isNode(pair?.key)) found = { key: pair.key, value: isNode(pair.value) ? pair.value : undefined };
    else return { ...found, isExact: false };
  }
  return { ...found, isExact: true };
}

export function spanOf(node: Node | undefined, text: string): Span | undefined {
  const [start = 0, end = 0] = node?.range ?? [];
  const { length } = text.slice(start, end).trimEnd();
  return length > 0 ? { start, end: start + length } : undefined;
}

const PIECES = {
  QUOTE_DOUBLE: /\\(?:x\w{2}|u\w{4}|U\w{8}|[\s\S])|\S/g,
  QUOTE_SINGLE: /''|\S/g,
};

/** How many characters other than white space a piece of a scalar's source stands for. */
function weightOf(piece: string): number {
  if (piece.length === 1 || piece === "''") return 1;
  if (piece.length === 2) return /[\stnrvf_LP]/.test(piece) ? 0 : 1;
  return String.fromCodePoint(Math.min(0x10ffff, Number.parseInt(piece.slice(2), 16))).trim().length;
}

/**
 * Where a stretch of a scalar's string was typed. Folding and indenting change only white space, so the string's nth
 * other character is the source's nth, once escapes count as what they stand for.
 */
export function spanWithin({ type, range, value }: Scalar, text: string, stretch: Span): Span | undefined {
  if (typeof value !== 'string' || !range) return undefined;
  const isQuoted = type === 'QUOTE_DOUBLE' || type === 'QUOTE_SINGLE';
  const isBlock = type === 'BLOCK_FOLDED' || type === 'BLOCK_LITERAL';
  const from = isBlock ? text.indexOf('\n', range[0]) : range[0] + Number(isQuoted);
  const source = text.slice(from, range[1] - Number(isQuoted));
  const places = [...source.matchAll(isQuoted ? PIECES[type] : /\S/g)].flatMap(({ 0: piece, index }) =>
    Array<Span>(weightOf(piece)).fill({ start: from + index, end: from + index + piece.length }),
  );
  const countTo = (offset: number) => value.slice(0, offset).replace(/\s/g, '').length;
  const first = places[countTo(stretch.start)] ?? places.at(-1);
  const last = places[countTo(stretch.end) - 1];
  return first && { start: first.start, end: Math.max(first.end, last?.end ?? 0) };
}
