// What makes a YAML text unfit to read, in words that say what to do.
import { CST, type Document, isScalar, Lexer, Parser, visit, type YAMLError } from 'yaml';
import type { Span } from './yaml-places.ts';

export interface YamlFault extends Span {
  message: string;
}

export const MOST_ALIASES = 100;
const MOST_DEPTH = 32;
/** Reading takes time by the token, and 64 KiB that a person wrote has about half as many. */
const MOST_TOKENS = 25_000;
const TAG_HELP = 'YAML reads a leading "!" as a tag. Put the value in quotes';

/** Looks at the tokens alone, so nothing is built of a text that would cost too much to build. */
export function screen(text: string): { fault?: YamlFault; aliases: Span[]; readableTo?: number } {
  const parser = new Parser();
  const aliases: Span[] = [];
  const anchors = new Set<string>();
  let isContent = false;
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    const type: string | null = isContent ? null : CST.tokenType(token);
    isContent = type === 'scalar';
    const span = { start: parser.offset, end: parser.offset + token.length };
    const refuse = (message: string) => ({ fault: { ...span, message }, aliases });
    if (!isContent && ++tokens > MOST_TOKENS) return refuse('The file has too many items and lines. Shorten it');
    // YAML would drop the start of `!has(labels.gpu)`, and the `!` of `! farm.draining`.
    if (type === 'tag' && token !== '!!str') return refuse(TAG_HELP);
    if (type === 'anchor') anchors.add(token.slice(1));
    if (type === 'alias') {
      if (!anchors.has(token.slice(1))) return refuse('YAML reads a leading "*" as an alias. Put the value in quotes');
      if (aliases.push(span) > MOST_ALIASES) return refuse(`Use at most ${MOST_ALIASES} YAML aliases`);
    }
    // Only the first error is told, and a text of nothing but errors is slow to read.
    if ([...parser.next(token)].some((part) => part.type === 'error')) return { aliases, readableTo: span.end };
    if (parser.stack.length > MOST_DEPTH) return refuse(`This is nested over ${MOST_DEPTH} deep. Flatten it`);
  }
  return { aliases };
}

/** Whether aliases have made more of the data than could have been written out. They may have made it endless. */
export function isSwollen(data: unknown): boolean {
  const values = [data];
  for (const value of values) {
    if (typeof value === 'object' && value && values.push(...Object.values(value)) > MOST_TOKENS / 2) return true;
  }
  return false;
}

/** The library's own check compares every pair of keys, which takes seconds on a large mapping. */
export function repeatedKey(document: Document): YamlFault | undefined {
  let fault: YamlFault | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<string>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        const name = String(key.value);
        const [start = 0, end = 0] = key.range ?? [];
        const message = `This is not valid YAML: keys must be unique, and "${name.slice(0, 100)}" is given twice`;
        if (seen.has(name)) fault ??= { start, end, message };
        seen.add(name);
      }
    },
  });
  return fault;
}

function adviceOn({ code, pos }: YAMLError, text: string): string {
  const [line = ''] = text.slice(text.lastIndexOf('\n', pos[0]) + 1).split('\n', 1);
  if (line.includes('\u00a0')) return '. This line holds a no-break space: type a plain one';
  if (code === 'BLOCK_AS_IMPLICIT_KEY') return '. Check the indent, and quote a value that holds ": "';
  const isText = code === 'UNEXPECTED_TOKEN' && /^\s*\w+: +[{["']/.test(line);
  return isText ? '. If the value is text, put all of it in quotes' : '';
}

export function syntaxFault(error: YAMLError, text: string, noun: string): YamlFault {
  const [start, end] = error.pos;
  if (error.code === 'MULTIPLE_DOCS') {
    return { start, end: start + 3, message: `A file holds one ${noun}. Move this to its own file` };
  }
  return { start, end, message: `This is not valid YAML: ${error.message.slice(0, 200)}${adviceOn(error, text)}` };
}
