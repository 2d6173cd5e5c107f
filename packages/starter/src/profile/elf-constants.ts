// Reads the 32-bit constants that a 64-bit, little-endian ELF file exports.
import { closeSync, openSync, readSync } from 'node:fs';

const [SHT_NOBITS, SHT_DYNSYM] = [8, 11];
const [HEADER_BYTES, SECTION_BYTES, SYMBOL_BYTES] = [64, 64, 24];
const MAGIC = '\x7fELF\x02\x01';
/** The file is the job's, and may claim any size. */
const LARGEST_TABLE_BYTES = 32 * 1024 * 1024;

/** Those whose names begin with `prefix`, by the rest of the name. Throws if the file is no such ELF file. */
export function readElfConstants(path: string, prefix: string): Map<string, number> {
  const fd = openSync(path, 'r');
  const read = (offset: number, length: number) => {
    const bytes = Buffer.alloc(Math.min(length, LARGEST_TABLE_BYTES));
    readSync(fd, bytes, 0, bytes.length, offset);
    return bytes;
  };
  try {
    const header = read(0, HEADER_BYTES);
    if (header.toString('latin1', 0, MAGIC.length) !== MAGIC) throw new Error(`${path} is no 64-bit ELF file.`);
    const table = read(header.readUIntLE(0x28, 6), header.readUInt16LE(0x3c) * SECTION_BYTES);
    const sections = Array.from({ length: table.length / SECTION_BYTES }, (_, index) => {
      const field = (at: number, bytes: number) => table.readUIntLE(index * SECTION_BYTES + at, bytes);
      return { type: field(4, 4), address: field(16, 6), offset: field(24, 6), size: field(32, 6), link: field(40, 4) };
    });
    const constants = new Map<string, number>();
    const exported = sections.find(({ type }) => type === SHT_DYNSYM);
    const strings = exported && sections[exported.link];
    if (!exported || !strings) return constants;
    const symbols = read(exported.offset, exported.size);
    const names = read(strings.offset, strings.size).toString('latin1');
    for (let at = 0; at + SYMBOL_BYTES <= symbols.length; at += SYMBOL_BYTES) {
      const nameAt = symbols.readUInt32LE(at);
      const section = names.startsWith(prefix, nameAt) && sections[symbols.readUInt16LE(at + 6)];
      if (!section) continue;
      const offset = section.offset + symbols.readUIntLE(at + 8, 6) - section.address;
      const value = section.type === SHT_NOBITS ? 0 : read(offset, 4).readInt32LE();
      constants.set(names.slice(nameAt + prefix.length, names.indexOf('\0', nameAt)), value);
    }
    return constants;
  } finally {
    closeSync(fd);
  }
}
