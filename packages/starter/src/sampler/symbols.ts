// The names of an ELF file's functions: from its own tables, or from its separate debug symbols.
import { attempt } from '@scansion/procfs';
import { ElfFile, type Part, SHT_DYNSYM, SHT_SYMTAB } from './elf.ts';

export const SYMBOL_BYTES = 24;
const WORDS = SYMBOL_BYTES / 4;
const [STT_FUNC, STB_GLOBAL] = [2, 1];
/** A symbol's address and its number share one double, so that one typed array sorts them. */
const INDEXES = 2 ** 21;
const LONGEST_NAME = 1024;

function debugFileOf(file: ElfFile): ElfFile | undefined {
  const id = file.buildId;
  return id ? attempt(() => new ElfFile(`/usr/lib/debug/.build-id/${id.slice(0, 2)}/${id.slice(2)}.debug`)) : undefined;
}

export class Symbols {
  readonly #file: ElfFile;
  readonly #names: Part;
  readonly #words: Uint32Array;
  readonly #sorted: Float64Array;

  static of(file: ElfFile): Symbols | undefined {
    const from = (source: ElfFile | undefined, wanted: number) => {
      const table = source?.sections.find(({ type, size }) => type === wanted && size > 0);
      const names = table && source?.sections[table.link ?? 0];
      return source && table && names && new Symbols(source, table, names);
    };
    return from(file, SHT_SYMTAB) ?? from(debugFileOf(file), SHT_SYMTAB) ?? from(file, SHT_DYNSYM);
  }

  private constructor(file: ElfFile, table: Part, names: Part) {
    this.#file = file;
    this.#names = names;
    const bytes = file.read(table.offset, table.size);
    const words = new Uint32Array(bytes.buffer, 0, Math.floor(bytes.length / SYMBOL_BYTES) * WORDS);
    const keys = new Float64Array(words.length / WORDS);
    let count = 0;
    for (let index = 0, at = 0; at < words.length; index++, at += WORDS) {
      const isFunction = ((words[at + 1] as number) & 0xf) === STT_FUNC && words[at + 4] !== 0;
      if (isFunction) keys[count++] = (words[at + 2] as number) * INDEXES + index;
    }
    this.#words = words;
    this.#sorted = keys.subarray(0, count).sort();
  }

  /** Of the function that holds this address, as the linker has it. */
  nameAt(address: number): string | undefined {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#sorted[middle] as number) < (address + 1) * INDEXES) low = middle + 1;
      else high = middle;
    }
    const start = this.#field(low - 1, 2);
    if (low === 0 || address >= start + this.#field(low - 1, 4)) return undefined;
    // Of a function's several names, the plainest.
    const names: string[] = [];
    for (let at = low - 1; at >= 0 && this.#field(at, 2) === start && names.length < 8; at--)
      names.push(this.#name(at));
    return names.sort((a, b) => a.search(/[^_]/) - b.search(/[^_]/) || a.length - b.length)[0];
  }

  /** Of an exported function. This reads all the names. */
  addressOf(name: string): number | undefined {
    const nameAt = this.#file.read(this.#names.offset, this.#names.size).indexOf(`${name}\0`);
    const isIt = (at: number) => this.#field(at, 0) === nameAt && ((this.#field(at, 1) >> 4) & 0xf) === STB_GLOBAL;
    const found = this.#sorted.findIndex((_, at) => isIt(at));
    return found < 0 ? undefined : this.#field(found, 2);
  }

  #field(place: number, word: number): number {
    return this.#words[((this.#sorted[place] ?? 0) % INDEXES) * WORDS + word] ?? 0;
  }

  #name(place: number): string {
    const bytes = this.#file.read(this.#names.offset + this.#field(place, 0), LONGEST_NAME);
    return bytes.toString('utf8', 0, bytes.includes(0) ? bytes.indexOf(0) : undefined).replace(/@.*/s, '');
  }
}
