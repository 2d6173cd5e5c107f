// Reads what `perf script -F pid,ip,sym,dso` prints: a pid, then a line for each frame from the innermost, then a gap.
import { basename } from 'node:path';
import { type CallTreeBuilder, ROOT } from './call-tree.ts';

/** A C++ name has brackets of its own, but a binary begins with `/` or `[`. */
const FRAME = /^\s+([0-9a-f]+) (.*?) \(([/[].*)\)$/s;
const UNKNOWN = '[unknown]';
export const GENERATED_CODE = 'generated code';
const NATIVE_CODE = '(native code)';

interface Frame {
  name: string;
  place: string;
  isNamed: boolean;
}

export interface Naming {
  /** The function at an address in generated code, then those that it is inlined in. */
  generatedAt(address: number): { name: string; place: string }[];
  /** If perf read no symbols, what has no name is counted in the nearest caller that has one. */
  hasSymbols: boolean;
}

function binaryOf(path: string): string {
  if (/^\/\/anon|^\/memfd:|^\[anon|\/perf-\d+\.map$/.test(path)) return GENERATED_CODE;
  return basename(path.replace(/ \(deleted\)$/, '')).replace(/(\.so\.\d+)[.\d]*$/, '$1');
}

export class StackReader {
  /** For each binary, the samples that fell in a function of it with no name. */
  readonly unnamedSamples = new Map<string, number>();
  readonly #tree: CallTreeBuilder;
  readonly #pid: number;
  readonly #naming: Naming;
  #frames: Frame[] = [];
  /** perf follows the children that the process starts, too. */
  #isOurs = false;
  #partialLine = '';

  constructor(tree: CallTreeBuilder, pid: number, naming: Naming) {
    this.#naming = naming;
    this.#tree = tree;
    this.#pid = pid;
  }

  read(text: string): void {
    const lines = (this.#partialLine + text).split('\n');
    this.#partialLine = lines.pop() ?? '';
    for (const line of lines) {
      const [, address = '', symbol, path] = FRAME.exec(line) ?? [];
      if (symbol !== undefined && path !== undefined) this.#addFrame(Number.parseInt(address, 16), symbol, path);
      else if (/^\s*\d*\s*$/.test(line)) {
        this.#endSample();
        this.#isOurs = Number(line) === this.#pid;
      }
    }
  }

  #addFrame(address: number, symbol: string, path: string): void {
    // Without frame pointers, a walk up the stack ends in addresses that lie in no binary.
    if (!this.#isOurs || (path === UNKNOWN && this.#frames.length > 0)) return;
    const place = path === UNKNOWN ? GENERATED_CODE : binaryOf(path);
    // A caller's address is the one to return to, which may belong to the next function.
    const generated =
      place === GENERATED_CODE ? this.#naming.generatedAt(address - Math.sign(this.#frames.length)) : [];
    if (generated.length > 0) {
      this.#frames.push(...generated.map((each) => ({ ...each, isNamed: true })));
      return;
    }
    const isNamed = symbol !== UNKNOWN;
    const unknown = this.#naming.hasSymbols || place === GENERATED_CODE ? `unknown in ${place}` : NATIVE_CODE;
    const name = isNamed ? symbol.replace(/@@?[A-Z][\w.]*$/, '') : unknown;
    if (isNamed || this.#frames.at(-1)?.name !== name) this.#frames.push({ name, place, isNamed });
  }

  #endSample(): void {
    const named = this.#frames.filter(({ isNamed }) => isNamed);
    if (!this.#naming.hasSymbols && named.length > 0) this.#frames = named;
    const [innermost] = this.#frames;
    if (!innermost) return;
    const node = this.#frames.reduceRight((caller, { name, place }) => this.#tree.call(caller, name, place), ROOT);
    this.#tree.count(node, 1);
    const { isNamed, place } = innermost;
    if (!isNamed) this.unnamedSamples.set(place, (this.unnamedSamples.get(place) ?? 0) + 1);
    this.#frames = [];
  }
}
