// Reads a YAML file that a person wrote, and keeps the place of each key for the refusals that follow.
import { Refusal, type RuleProblem } from '@scansion/protocol';
import { isMap, isNode, isScalar, parseDocument, visit } from 'yaml';
import { isSwollen, MOST_ALIASES, repeatedKey, screen, syntaxFault, type YamlFault } from './yaml-faults.ts';
import { entryAt, type Path } from './yaml-places.ts';

interface FileKind {
  /** What one file holds, and the keys that it cannot do without. */
  noun: string;
  needs: string;
  /** Every value is the text that was typed, so 1.10 and 007 survive. Only a top-level key can be null. */
  asTyped?: boolean;
  /** The same, but only under these top-level keys. */
  typedKeys?: string[];
  /** Changes the syntax tree before it is read. */
  tidy?(root: unknown): void;
}

const SWOLLEN = 'These YAML aliases expand to too much. Write the values out';

/** The text that offsets count in: with no byte order mark, and one kind of line end. */
export const plainOf = (text: string) => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

export function positionOf(plain: string, offset: number): { line: number; column: number } {
  let line = 1;
  let lineStart = 0;
  for (let at = plain.indexOf('\n'); at >= 0 && at < offset; at = plain.indexOf('\n', at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return { line, column: offset - lineStart + 1 };
}

/** With a full stop, unless it has its end already. */
export const sentence = (cause: string) => `${cause}${/[.?]$/.test(cause) ? '' : '.'}`;

/** A fault past the end of the text, or of no length, is given a character to underline. */
export function problemOf(plain: string, fault: YamlFault): RuleProblem {
  const start = Math.max(0, Math.min(fault.start, plain.trimEnd().length - 1));
  const end = positionOf(plain, Math.min(plain.length, Math.max(fault.end, start + 1)));
  return { message: sentence(fault.message), ...positionOf(plain, start), endLine: end.line, endColumn: end.column };
}

export function refusalOf(sourceName: string, { line, column, message }: RuleProblem, path: Path = []): Refusal {
  const key = path.length ? `${path.join('.').slice(0, 200)}: ` : '';
  const cause = `${sourceName}:${line}:${column}: ${key}${message}`;
  return new Refusal('bad-input', cause, { field: 'file', cause });
}

function restoreNulls(node: unknown): void {
  for (const { value } of isMap(node) ? node.items : []) {
    if (isScalar(value) && value.type === 'PLAIN' && /^(~|null)$/i.test(String(value.value))) value.value = null;
  }
}

function keepAsTyped(node: unknown): void {
  if (!isNode(node)) return;
  visit(node, {
    Scalar(_, scalar) {
      if (scalar.source) scalar.value = scalar.source;
    },
  });
}

/** Gives the data and its syntax tree, or the first thing that is wrong. */
export function openYaml(plain: string, kind: FileKind): { data: unknown; root: unknown } | YamlFault {
  const { noun, needs, asTyped, typedKeys = [] } = kind;
  const garbled = plain.search(/[\0\uFFFD]/);
  if (garbled >= 0) return { start: garbled, end: garbled, message: 'This is not UTF-8 text. Save the file as UTF-8' };
  const { fault, aliases, readableTo } = screen(plain);
  if (fault) return fault;
  const document = parseDocument(plain.slice(0, readableTo), {
    prettyErrors: false,
    logLevel: 'error',
    uniqueKeys: false,
    ...(asTyped && { schema: 'failsafe', resolveKnownTags: false }),
  });
  const [error] = document.errors;
  if (error) return syntaxFault(error, plain, noun);
  const root = document.contents;
  if (!root) return { start: 0, end: 0, message: `The file is empty. A ${noun} needs ${needs}` };
  kind.tidy?.(root);
  if (asTyped) restoreNulls(root);
  for (const key of isMap(root) ? typedKeys : []) keepAsTyped(document.get(key, true));
  const swollen = { start: 0, end: 0, ...aliases[0], message: SWOLLEN };
  try {
    const data: unknown = document.toJS({ maxAliasCount: MOST_ALIASES });
    return repeatedKey(document) ?? (aliases.length > 0 && isSwollen(data) ? swollen : { data, root });
  } catch {
    return swollen;
  }
}

/** Throws a Refusal for a text that is not YAML. */
export function readYaml(text: string, sourceName: string, kind: FileKind) {
  const plain = plainOf(text);
  const opened = openYaml(plain, kind);
  if ('message' in opened) throw refusalOf(sourceName, problemOf(plain, opened));
  const refusalAt = (path: Path, message: string) => {
    const { key, value } = entryAt(opened.root, path);
    const start = (key ?? (value === opened.root ? undefined : value))?.range?.[0] ?? 0;
    return refusalOf(sourceName, problemOf(plain, { start, end: start, message }), path);
  };
  return { ...opened, plain, refusalAt };
}
