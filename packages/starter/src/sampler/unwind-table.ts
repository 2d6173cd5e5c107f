// Where each function begins, and how to find its caller, from `.eh_frame`. Stripped programs keep that too.
// Only the stack pointer, the frame pointer and the return address are followed.
import { type ElfFile, PT_GNU_EH_FRAME } from './elf.ts';
import { PROCESSOR } from './processor.ts';

/** The encoding that every linker gives the index: pairs of 32-bit offsets from its header. */
const INDEX = { encoding: 0x3b, at: 12 };
const LONGEST_RECORD_BYTES = 64 * 1024;
const [OP_BREG0, OP_DEREF] = [0x70, 0x06];

/** Offsets are from the frame's base, which is the caller's stack pointer. */
export interface UnwindRule {
  /** `held` is a base that is stored at the frame pointer plus the offset, as in a function that realigns its stack. */
  base: 'sp' | 'fp' | 'held' | 'other';
  baseOffset: number;
  /** `link` while it is still in its register, and `none` in the outermost frame. */
  returnAt: number | 'link' | 'none';
  /** `own` where the frame pointer points at its saved value. */
  fpAt: number | 'own' | undefined;
}

export interface FunctionRange {
  start: number;
  size: number;
}

class Reader {
  at = 0;
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  fixed(length: number): number {
    this.at += length;
    return this.bytes.readUIntLE(this.at - length, length);
  }

  /** LEB128. */
  number(isSigned = false): number {
    for (let [value, scale] = [0, 1]; ; scale *= 128) {
      const byte = this.fixed(1);
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return isSigned && byte & 0x40 ? value - scale * 128 : value;
    }
  }

  block(): Reader {
    const length = this.number();
    this.at += length;
    return new Reader(this.bytes.subarray(this.at - length, this.at));
  }
}

/** What the functions of one kind share. */
interface Common {
  codeScale: number;
  dataScale: number;
  returnColumn: number;
  hasAugmentation: boolean;
  program: Buffer;
}

function readCommon(record: Buffer): Common {
  const reader = new Reader(record);
  const augmentation = record.toString('latin1', 5, record.indexOf(0, 5));
  reader.at = 6 + augmentation.length;
  const [codeScale, dataScale, returnColumn] = [reader.number(), reader.number(true), reader.number()];
  const hasAugmentation = augmentation.startsWith('z');
  if (hasAugmentation) reader.block();
  return { codeScale, dataScale, returnColumn, hasAugmentation, program: record.subarray(reader.at) };
}

const baseOf = (register: number) =>
  register === PROCESSOR.dwarf.sp ? 'sp' : register === PROCESSOR.dwarf.fp ? 'fp' : 'other';

/** Runs DWARF's call frame instructions, as far as this many bytes into the function. */
function run(
  program: Reader,
  { codeScale, dataScale, returnColumn }: Common,
  initial: UnwindRule,
  into: number,
): UnwindRule {
  let rule = { ...initial };
  const remembered: UnwindRule[] = [];
  const save = (register: number, offset: number) => {
    if (register === returnColumn) rule.returnAt = offset * dataScale;
    if (register === PROCESSOR.dwarf.fp) rule.fpAt = offset * dataScale;
  };
  const restore = (register: number) => {
    if (register === returnColumn) rule.returnAt = initial.returnAt;
    if (register === PROCESSOR.dwarf.fp) rule.fpAt = initial.fpAt;
  };
  for (let location = 0; program.at < program.bytes.length && location <= into; ) {
    const byte = program.fixed(1);
    const low = byte & 0x3f;
    switch (byte & 0xc0 || low) {
      case 0x40:
        location += low * codeScale;
        break;
      case 0x80:
        save(low, program.number());
        break;
      case 0xc0:
        restore(low);
        break;
      case 0x02:
      case 0x03:
      case 0x04:
        location += program.fixed(2 ** (low - 2)) * codeScale;
        break;
      case 0x05:
      case 0x11:
        save(program.number(), program.number(low === 0x11));
        break;
      case 0x06:
      case 0x08:
        restore(program.number());
        break;
      case 0x07:
        if (program.number() === returnColumn) rule.returnAt = 'none';
        break;
      case 0x09:
      case 0x14:
      case 0x15:
        program.number();
        program.number();
        break;
      case 0x0a:
        remembered.push({ ...rule });
        break;
      case 0x0b:
        rule = remembered.pop() ?? rule;
        break;
      case 0x0c:
      case 0x12:
        rule.base = baseOf(program.number());
        rule.baseOffset = low === 0x12 ? program.number(true) * dataScale : program.number();
        break;
      case 0x0d:
        rule.base = baseOf(program.number());
        break;
      case 0x0e:
        rule.baseOffset = program.number();
        break;
      case 0x13:
        rule.baseOffset = program.number(true) * dataScale;
        break;
      case 0x0f: {
        const expression = program.block();
        const isHeld = expression.fixed(1) === OP_BREG0 + PROCESSOR.dwarf.fp && expression.bytes.at(-1) === OP_DEREF;
        [rule.base, rule.baseOffset] = isHeld ? ['held', expression.number(true)] : ['other', 0];
        break;
      }
      case 0x10:
      case 0x16:
        if (program.number() === PROCESSOR.dwarf.fp) rule.fpAt = 'own';
        program.block();
        break;
      case 0x2e:
        program.number();
        break;
    }
  }
  return rule;
}

export class UnwindTable {
  readonly #file: ElfFile;
  readonly #address: number;
  readonly #index: Int32Array;
  readonly #commons = new Map<number, Common>();
  readonly #records = new Map<number, Buffer>();

  static of(file: ElfFile): UnwindTable | undefined {
    const segment = file.segments.find(({ type }) => type === PT_GNU_EH_FRAME);
    const header = segment && file.read(segment.offset, segment.size);
    return segment && header?.[3] === INDEX.encoding ? new UnwindTable(file, segment.address, header) : undefined;
  }

  private constructor(file: ElfFile, address: number, header: Buffer) {
    this.#file = file;
    this.#address = address;
    this.#index = new Int32Array(
      header.buffer,
      INDEX.at,
      Math.min(2 * header.readUInt32LE(8), (header.length - INDEX.at) >> 2),
    );
  }

  functionAt(address: number): FunctionRange | undefined {
    return this.#find(address);
  }

  ruleAt(address: number): UnwindRule | undefined {
    const found = this.#find(address);
    if (!found) return undefined;
    const commonAt = found.recordAt + 4 - found.record.readUInt32LE();
    const common = this.#commons.get(commonAt) ?? readCommon(this.#record(commonAt));
    this.#commons.set(commonAt, common);
    const program = new Reader(found.record.subarray(12));
    if (common.hasAugmentation) program.block();
    const blank: UnwindRule = { base: 'other', baseOffset: 0, returnAt: 'link', fpAt: undefined };
    return run(program, common, run(new Reader(common.program), common, blank, 0), address - found.start);
  }

  #find(address: number) {
    let [low, high] = [0, this.#index.length >> 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#address + (this.#index[2 * middle] as number) <= address) low = middle + 1;
      else high = middle;
    }
    if (low === 0) return undefined;
    const start = this.#address + (this.#index[2 * low - 2] as number);
    const recordAt = this.#address + (this.#index[2 * low - 1] as number);
    const record = this.#record(recordAt);
    const size = record.readUInt32LE(8);
    return address < start + size ? { start, size, recordAt, record } : undefined;
  }

  /** Without the length that it begins with. */
  #record(address: number): Buffer {
    const known = this.#records.get(address);
    if (known) return known;
    const head = this.#file.readAt(address, 128);
    const end = 4 + Math.min(LONGEST_RECORD_BYTES, head.readUInt32LE());
    const record = (end <= head.length ? head : this.#file.readAt(address, end)).subarray(4, end);
    this.#records.set(address, record);
    return record;
  }
}
