// A 64-bit, little-endian ELF file of the job's, which may hold or claim anything. Reads past its end throw.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';

const MAGIC = '\x7fELF\x02\x01';
const [SEGMENT_BYTES, SECTION_BYTES] = [56, 64];
const [PT_LOAD, PT_NOTE] = [1, 4];
export const PT_GNU_EH_FRAME = 0x6474e550;
export const [SHT_SYMTAB, SHT_NOBITS, SHT_DYNSYM] = [2, 8, 11];
const NT_GNU_BUILD_ID = 3;
const LARGEST_READ_BYTES = 32 * 1024 * 1024;

/** A segment or a section. */
export interface Part {
  type: number;
  offset: number;
  address: number;
  size: number;
  /** Of a symbol table, the section with its names. */
  link?: number;
}

const open = new Set<ElfFile>();

/** An open file could not be deleted on NFS, nor its disk unmounted. So none stays open between two looks. */
export function closeElfFiles(): void {
  for (const file of open) file.close();
}

export class ElfFile {
  /** It may be changed to another way to the same file. */
  path: string;
  readonly segments: Part[];
  readonly #header: Buffer;
  #fd: number | undefined;
  #stamp: string | undefined;
  #sections: Part[] | undefined;

  /** Throws if it is no such file. */
  constructor(path: string) {
    this.path = path;
    this.#header = this.read(0, 64);
    if (this.#header.toString('latin1', 0, MAGIC.length) !== MAGIC) throw new Error(`${path} is no 64-bit ELF file.`);
    this.segments = this.#table(0x20, 0x38, SEGMENT_BYTES).map((field) => {
      return { type: field(0, 4), offset: field(8, 6), address: field(16, 6), size: field(32, 6) };
    });
  }

  get sections(): Part[] {
    this.#sections ??= this.#table(0x28, 0x3c, SECTION_BYTES).map((field) => {
      return { type: field(4, 4), address: field(16, 6), offset: field(24, 6), size: field(32, 6), link: field(40, 4) };
    });
    return this.#sections;
  }

  get buildId(): string | undefined {
    const padded = (bytes: number) => Math.ceil(bytes / 4) * 4;
    for (const { offset, size } of this.segments.filter(({ type }) => type === PT_NOTE)) {
      const notes = this.read(offset, size);
      for (let at = 0; at + 12 <= notes.length; ) {
        const [from, length] = [at + 12 + padded(notes.readUInt32LE(at)), notes.readUInt32LE(at + 4)];
        if (notes.readUInt32LE(at + 8) === NT_GNU_BUILD_ID) return notes.toString('hex', from, from + length);
        at = from + padded(length);
      }
    }
    return undefined;
  }

  /** Fewer bytes at the end of the file. */
  read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafeSlow(Math.min(length, LARGEST_READ_BYTES));
    return bytes.subarray(0, readSync(this.#fd ?? this.#open(), bytes, 0, bytes.length, offset));
  }

  /** By the address that the file gives them. */
  readAt(address: number, length: number): Buffer {
    const segment = this.#loaded('address', address);
    return segment ? this.read(address - segment.address + segment.offset, length) : Buffer.alloc(0);
  }

  addressOf(offset: number): number | undefined {
    const segment = this.#loaded('offset', offset);
    return segment && offset - segment.offset + segment.address;
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
    open.delete(this);
  }

  #loaded(by: 'address' | 'offset', at: number): Part | undefined {
    return this.segments.find((each) => each.type === PT_LOAD && at >= each[by] && at < each[by] + each.size);
  }

  #open(): number {
    // The path may have become a pipe's.
    this.#fd = openSync(this.path, constants.O_RDONLY | constants.O_NONBLOCK);
    open.add(this);
    const { ino, size, mtimeMs } = fstatSync(this.#fd);
    const stamp = `${ino} ${size} ${mtimeMs}`;
    this.#stamp ??= stamp;
    if (stamp === this.#stamp) return this.#fd;
    this.close();
    throw new Error(`${this.path} has been replaced.`);
  }

  #table(offsetAt: number, countAt: number, entryBytes: number) {
    const table = this.read(this.#header.readUIntLE(offsetAt, 6), this.#header.readUInt16LE(countAt) * entryBytes);
    return Array.from(
      { length: Math.floor(table.length / entryBytes) },
      (_, index) => (at: number, bytes: number) => table.readUIntLE(index * entryBytes + at, bytes),
    );
  }
}
