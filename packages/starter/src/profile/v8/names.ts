// Names the JavaScript functions at addresses in a Node process's optimised code, by reading its memory.
import { closeSync, openSync } from 'node:fs';
import { attempt, readIfAlive, type Stat } from '@scansion/procfs';
import { placeOf } from '../script-place.ts';
import { Heap, objectIn } from './heap.ts';
import { decodePositions, inliningOf, NOT_INLINED, type Stretch } from './inlining.ts';
import { readLayout } from './layout.ts';

const ANONYMOUS = '(anonymous)';
const WORD = 8;
const CODE_ALIGNMENT = 16;
const PAGE_BYTES = 4096;
const LARGEST_CODE_BYTES = 256 * 1024;
/** Each inlined call has its caller's position, and the index of its function among the code's literals. */
const INLINING_BYTES = 16;
const DEEPEST_INLINING = 64;
/** A scope with this many locals keeps their names in one table, and not in a slot each. */
const TABLED_LOCALS = 75;
/** Before Node 24, a scope has only these fixed slots, and its start comes after its names. */
const OLD_FIXED_SLOTS = 3;

interface NamedFunction {
  name: string;
  place: string;
}

interface Code {
  address: number;
  start: number;
  end: number;
  stretches?: Stretch[];
}

export class JavaScriptNames {
  readonly #memoryFd: number;
  readonly #heap: Heap;
  readonly #codesByPage = new Map<number, Code[]>();
  readonly #byAddress = new Map<number, NamedFunction[]>();
  readonly #functions = new Map<number, NamedFunction>();
  readonly #lineStarts = new Map<number, number[]>();

  /** Undefined if the process's memory is closed to us, or its V8 is not one that can be read. */
  static open(target: Stat, paths: readonly string[]): JavaScriptNames | undefined {
    const folder = `/proc/${target.liveThreadId}`;
    const library = paths.find((path) => /\/libnode\.so[.\d]*$/.test(path));
    const binary = library ? `${folder}/root${library}` : `${folder}/exe`;
    const layout = attempt(() => readLayout(binary));
    const memoryFd = layout && attempt(() => openSync(`${folder}/mem`, 'r'));
    if (!layout || memoryFd === undefined) return undefined;
    // The descriptor stays with the process that had the pid when it was opened.
    if (readIfAlive(target)) return new JavaScriptNames(memoryFd, new Heap(memoryFd, layout));
    closeSync(memoryFd);
    return undefined;
  }

  private constructor(memoryFd: number, heap: Heap) {
    this.#memoryFd = memoryFd;
    this.#heap = heap;
  }

  /** The function at this address, then those that it is inlined in. Empty for any other code. */
  at(address: number): NamedFunction[] {
    const named = this.#byAddress.get(address) ?? attempt(() => this.#name(address)) ?? [];
    this.#byAddress.set(address, named);
    return named;
  }

  close(): void {
    closeSync(this.#memoryFd);
  }

  #name(address: number): NamedFunction[] {
    const heap = this.#heap;
    const { layout } = heap;
    const code = this.#findCode(address);
    if (!code || address >= code.end) return [];
    // Only optimised code has this array, which leads back to its functions.
    const data = heap.follow(code.address + layout.codeDeoptimization);
    const held = heap.follow(heap.element(data, layout.functionIndex));
    const outermost = heap.typeOf(held) === layout.functionType ? held : heap.follow(held + WORD, layout.functionType);
    code.stretches ??= decodePositions(heap.byteArray(heap.follow(code.address + layout.codePositions)));
    // A table that runs past the code is in a form that is not known here.
    if ((code.stretches.at(-1)?.offset ?? 0) > code.end - code.start) return [this.#describe(outermost)];

    const functions: number[] = [];
    let inlining = code.stretches.findLast(({ offset }) => offset <= address - code.start)?.inlining ?? NOT_INLINED;
    while (inlining !== NOT_INLINED && functions.length < DEEPEST_INLINING) {
      const calls = heap.byteArray(heap.follow(heap.element(data, layout.inliningsIndex)));
      const literals = heap.follow(heap.element(data, layout.literalsIndex));
      const index = calls.readInt32LE(inlining * INLINING_BYTES + WORD);
      functions.push(index < 0 ? outermost : heap.follow(heap.element(literals, index), layout.functionType));
      inlining = inliningOf(calls.readUIntLE(inlining * INLINING_BYTES, 6));
    }
    return [...functions, outermost].map((each) => this.#describe(each));
  }

  /** The nearest code that begins before this address. */
  #findCode(address: number): Code | undefined {
    for (let page = address - (address % PAGE_BYTES); page > address - LARGEST_CODE_BYTES; page -= PAGE_BYTES) {
      const codes = this.#codesByPage.get(page) ?? this.#readCodes(page);
      this.#codesByPage.set(page, codes);
      const code = codes.findLast(({ start }) => start <= address);
      if (code) return code;
    }
    return undefined;
  }

  /** Instructions follow a header of two pointers: to their kind's map, and to the object that describes them. */
  #readCodes(page: number): Code[] {
    const heap = this.#heap;
    const { instructionsType, codeType, codeStart, codeSize } = heap.layout;
    const bytes = heap.bytes(page, PAGE_BYTES);
    const codes: Code[] = [];
    for (let at = 0; at < PAGE_BYTES; at += CODE_ALIGNMENT) {
      const map = objectIn(bytes, at);
      const address = map && objectIn(bytes, at + WORD);
      if (!map || !address) continue;
      attempt(() => {
        if (heap.typeOfMap(map) !== instructionsType || heap.typeOf(address) !== codeType) return;
        const start = heap.address(address + codeStart);
        codes.push({ address, start, end: start + heap.bytes(address + codeSize, 4).readInt32LE() });
      });
    }
    return codes;
  }

  #describe(sharedFunction: number): NamedFunction {
    const described = this.#functions.get(sharedFunction) ?? this.#read(sharedFunction);
    this.#functions.set(sharedFunction, described);
    return described;
  }

  #read(sharedFunction: number): NamedFunction {
    const heap = this.#heap;
    const { layout } = heap;
    const scope = heap.follow(sharedFunction + layout.functionScope, layout.scopeType);
    const slot = (index: number) => scope + WORD * (index + 1);
    // After the locals come the function's name, that name's slot, and the name that V8 inferred, if any.
    const locals = heap.integer(slot(layout.scopeLocalsIndex));
    const nameIndex = layout.scopeFixedSlots + locals + (locals < TABLED_LOCALS ? locals : 1);
    const script = heap.follow(sharedFunction + layout.functionScript, layout.scriptType);
    const url = heap.string(script + layout.scriptName);
    // The top level of a module has none of them.
    if (heap.object(slot(nameIndex)) === undefined) return { name: ANONYMOUS, place: placeOf(url, 0) };
    const name = heap.string(slot(nameIndex)) || heap.string(slot(nameIndex + 2)) || ANONYMOUS;
    const afterNames = nameIndex + (heap.object(slot(nameIndex + 2)) === undefined ? 2 : 3);
    const start = heap.integer(slot(layout.scopeFixedSlots > OLD_FIXED_SLOTS ? OLD_FIXED_SLOTS : afterNames));
    return { name, place: placeOf(url, this.#lineStartsOf(script).findLastIndex((each) => each <= start) + 1) };
  }

  /** Empty if the source cannot be read. */
  #lineStartsOf(script: number): number[] {
    const known = this.#lineStarts.get(script);
    if (known) return known;
    const source = attempt(() => this.#heap.string(script + this.#heap.layout.scriptSource));
    const starts = source ? [0] : [];
    for (let at = source?.indexOf('\n') ?? -1; source && at >= 0; at = source.indexOf('\n', at + 1))
      starts.push(at + 1);
    this.#lineStarts.set(script, starts);
    return starts;
  }
}
