// Reads the 32-bit constants that a 64-bit, little-endian ELF file exports.
import { ElfFile, SHT_DYNSYM, SHT_NOBITS } from '../sampler/elf.ts';
import { SYMBOL_BYTES } from '../sampler/symbols.ts';

/** Those whose names begin with `prefix`, by the rest of the name. Throws if the file is no such ELF file. */
export function readElfConstants(path: string, prefix: string): Map<string, number> {
  const file = new ElfFile(path);
  const constants = new Map<string, number>();
  const exported = file.sections.find(({ type }) => type === SHT_DYNSYM);
  const strings = exported && file.sections[exported.link ?? 0];
  if (!exported || !strings) return constants;
  const symbols = file.read(exported.offset, exported.size);
  const names = file.read(strings.offset, strings.size).toString('latin1');
  for (let at = 0; at + SYMBOL_BYTES <= symbols.length; at += SYMBOL_BYTES) {
    const nameAt = symbols.readUInt32LE(at);
    const section = names.startsWith(prefix, nameAt) && file.sections[symbols.readUInt16LE(at + 6)];
    if (!section) continue;
    const value = section.type === SHT_NOBITS ? 0 : file.readAt(symbols.readUIntLE(at + 8, 6), 4).readInt32LE();
    constants.set(names.slice(nameAt + prefix.length, names.indexOf('\0', nameAt)), value);
  }
  return constants;
}
