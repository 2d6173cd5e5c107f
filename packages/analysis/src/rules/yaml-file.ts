// Reads a YAML file that a person wrote, and keeps the place of each key for the refusals that follow.
import { messageOf, Refusal } from '@scansion/protocol';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml';

export type Path = PropertyKey[];

interface FileKind {
  /** What one file holds, and the keys that it cannot do without. */
  noun: string;
  needs: string;
  /** Every value is the text that was typed, so 1.10 and 007 survive. Only a top-level key can be null. */
  asTyped?: boolean;
}

/** Where the key at the end of the path is written; failing that, the nearest key above it. */
function offsetOf(node: unknown, [step, ...rest]: Path): number | undefined {
  if (isSeq(node) && typeof step === 'number') {
    const item = node.items[step];
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  if (!isMap(node)) return undefined;
  const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  return pair && (offsetOf(pair.value, rest) ?? (isNode(pair.key) ? pair.key.range?.[0] : undefined));
}

function restoreNulls(node: unknown): void {
  for (const { value } of isMap(node) ? node.items : []) {
    if (isScalar(value) && value.type === 'PLAIN' && /^(~|null)$/i.test(String(value.value))) value.value = null;
  }
}

function adviceOn({ code, pos }: YAMLError, text: string): string {
  const [line = ''] = text.slice(text.lastIndexOf('\n', pos[0]) + 1).split('\n', 1);
  if (line.includes('\u00a0')) return '. This line holds a no-break space: type a plain one';
  return code === 'BLOCK_AS_IMPLICIT_KEY' ? '. Check the indent, and quote a value that holds ": "' : '';
}

export function readYaml(text: string, sourceName: string, { noun, needs, asTyped }: FileKind) {
  const lineCounter = new LineCounter();
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const document = parseDocument(plain, {
    lineCounter,
    prettyErrors: false,
    logLevel: 'error',
    ...(asTyped && { schema: 'failsafe', resolveKnownTags: false }),
  });
  const refusal = (offset: number, cause: string) => {
    const { line, col } = lineCounter.linePos(offset);
    return new Refusal('bad-input', `${sourceName}:${line}:${col}: ${cause}${/[.?]$/.test(cause) ? '' : '.'}`);
  };
  const refusalAt = (path: Path, cause: string) =>
    refusal(offsetOf(document.contents, path) ?? 0, path.length ? `${path.join('.').slice(0, 200)}: ${cause}` : cause);
  if (asTyped) {
    const garbled = plain.search(/[\0\uFFFD]/);
    if (garbled >= 0) throw refusal(garbled, 'This is not UTF-8 text. Save the file as UTF-8');
    // YAML would drop the start of `!has(labels.gpu)` as a tag that it does not know.
    const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (tag) throw refusal(tag.pos[0], 'YAML reads a leading "!" as a tag. Put the value in quotes');
    restoreNulls(document.contents);
  }
  const [error] = document.errors;
  if (error?.code === 'MULTIPLE_DOCS') {
    throw refusal(error.pos[0], `A file holds one ${noun}. Move this to its own file`);
  }
  if (error) throw refusal(error.pos[0], `This is not valid YAML: ${error.message}${adviceOn(error, plain)}`);
  if (!document.contents) throw refusal(0, `The file is empty. A ${noun} needs ${needs}`);
  try {
    return { data: document.toJS({ maxAliasCount: 100 }) as unknown, refusalAt };
  } catch (cause) {
    throw refusal(0, `Its YAML aliases cannot be expanded, so write the values out: ${messageOf(cause)}`);
  }
}
