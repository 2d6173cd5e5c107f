// What sampling needs to know of the processor.

interface Processor {
  perfEventOpen: number;
  /** The registers to sample, and where each then stands among them. */
  registerMask: bigint;
  sampled: { fp: number; sp: number; ip: number; link?: number };
  /** Their numbers in unwinding tables. */
  dwarf: { fp: number; sp: number };
  /** Of the four bytes before a sample's address: the hint that a spinning loop gives, and a system call. */
  followsPause(code: Buffer): boolean;
  followsSystemCall(code: Buffer): boolean;
  /** Where the direct calls and jumps in this code may lead. Some are no instructions at all. */
  targetsIn(code: Buffer, address: number): number[];
}

const x64: Processor = {
  perfEventOpen: 298,
  registerMask: 0b111n << 6n,
  sampled: { fp: 0, sp: 1, ip: 2 },
  dwarf: { fp: 6, sp: 7 },
  followsPause: (code) => code.readUInt16LE(2) === 0x90f3,
  followsSystemCall: (code) => code.readUInt16LE(2) === 0x050f,
  targetsIn(code, address) {
    const targets = [];
    for (let at = 0; at + 5 <= code.length; at++) {
      const isConditional = code[at - 1] === 0x0f && (code[at] ?? 0) >> 4 === 8;
      if (code[at] === 0xe8 || code[at] === 0xe9 || isConditional)
        targets.push(address + at + 5 + code.readInt32LE(at + 1));
    }
    return targets;
  },
};

const [YIELD, ISB, SVC] = [0xd503203f, 0xd5033fdf, 0xd4000001];
const arm64: Processor = {
  perfEventOpen: 241,
  registerMask: 0b1111n << 29n,
  sampled: { fp: 0, link: 1, sp: 2, ip: 3 },
  dwarf: { fp: 29, sp: 31 },
  followsPause: (code) => [YIELD, ISB].includes(code.readUInt32LE()),
  followsSystemCall: (code) => code.readUInt32LE() === SVC,
  targetsIn(code, address) {
    const targets = [];
    for (let at = 0; at + 4 <= code.length; at += 4) {
      const word = code.readInt32LE(at);
      if (((word >> 26) & 0x1f) === 5) targets.push(address + at + ((word << 6) >> 4));
    }
    return targets;
  },
};

export const PROCESSOR = process.arch === 'arm64' ? arm64 : x64;
