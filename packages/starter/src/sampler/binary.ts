// A program or library that the job has mapped. What is read of it is shared by all the processes that map it.
import { basename } from 'node:path';
import { attempt } from '@scansion/procfs';
import { once } from '@scansion/protocol';
import { ElfFile } from './elf.ts';
import { PROCESSOR } from './processor.ts';
import { Symbols } from './symbols.ts';
import { type UnwindRule, UnwindTable } from './unwind-table.ts';

const MOST_FRAMES = 20_000;

/** One address in a stack. */
export interface Frame {
  /** Undefined for code that no file holds. */
  binary: Binary | undefined;
  /** In the binary, or else in the process. */
  address: number;
  rule?: UnwindRule | undefined;
}

export class Binary {
  /** Its file's name, without a minor version. */
  readonly name: string;
  readonly file: ElfFile | undefined;
  readonly symbols = once(() => attempt(() => this.file && Symbols.of(this.file)));
  readonly unwinding = once(() => attempt(() => this.file && UnwindTable.of(this.file)));
  readonly #frames = new Map<number, Frame>();
  readonly #names = new Map<number, string | undefined>();

  /** `path` is as the process knows it, and `ourPath` as we can open it. */
  constructor(path: string, ourPath: string | undefined) {
    this.name = basename(path.replace(/ \(deleted\)$/, '')).replace(/(\.so\.\d+)[.\d]*$/, '$1');
    this.file = ourPath === undefined ? undefined : attempt(() => new ElfFile(ourPath));
  }

  frameAt(offset: number): Frame {
    let frame = this.#frames.get(offset);
    if (frame) return frame;
    if (this.#frames.size >= MOST_FRAMES) this.#frames.clear();
    const address = this.file?.addressOf(offset) ?? offset;
    frame = { binary: this, address, rule: attempt(() => this.unwinding()?.ruleAt(address)) };
    this.#frames.set(offset, frame);
    return frame;
  }

  /** The same for every address of one function, named or not. */
  startOf(address: number): number {
    return attempt(() => this.unwinding()?.functionAt(address)?.start) ?? address;
  }

  /** As the linker has it. Undefined where the binary is stripped of it. */
  symbolAt(address: number): string | undefined {
    const start = this.startOf(address);
    if (this.#names.size >= MOST_FRAMES) this.#names.clear();
    if (!this.#names.has(start))
      this.#names.set(
        start,
        attempt(() => this.symbols()?.nameAt(address)),
      );
    return this.#names.get(start);
  }

  /** A sample's address is that of the instruction after the one that took the time. */
  instructionBefore(address: number): 'pause' | 'system-call' | undefined {
    const code = attempt(() => this.file?.readAt(address - 4, 4));
    if (code?.length !== 4) return undefined;
    return PROCESSOR.followsPause(code) ? 'pause' : PROCESSOR.followsSystemCall(code) ? 'system-call' : undefined;
  }
}
