// The code that one process has mapped, and the walk from a sample to its callers.
import { readFileSync, statSync } from 'node:fs';
import { attempt } from '@scansion/procfs';
import { Binary, type Frame } from './binary.ts';
import { addressAt, type RawSample } from './perf-event.ts';
import type { UnwindRule } from './unwind-table.ts';

const CODE_LINE = /^(\w+)-(\w+) ..x. (\w+) (\S+) (\d+) *(.*)/gm;
const MOST_BINARIES = 256;
/** A runtime that compiles maps new code all the time. */
const REREAD_MS = 500;
/** For generated code, which keeps frame pointers, as Go's does. */
const BY_FRAME_POINTER: UnwindRule = { base: 'fp', baseOffset: 16, returnAt: -8, fpAt: -16 };

interface Mapping {
  start: number;
  end: number;
  offset: number;
  /** Empty for generated code. */
  path: string;
  file: string;
  inode: number;
  binary?: Binary;
}

export interface Stack {
  /** The innermost first. */
  frames: Frame[];
  /** Whether it reaches the thread's first function. */
  isWhole: boolean;
}

const binaries = new Map<string, Binary>();

export class AddressSpace {
  readonly #threadId: number;
  #mappings: Mapping[] = [];
  #readAtMs = 0;

  /** The mappings are read at once, since the process may be gone before its samples are. */
  constructor(threadId: number) {
    this.#threadId = threadId;
    this.reread();
  }

  get paths(): string[] {
    return this.#mappings.map(({ path }) => path);
  }

  reread(): void {
    this.#readAtMs = performance.now();
    const text = attempt(() => readFileSync(`/proc/${this.#threadId}/maps`, 'utf8'));
    if (!text) return;
    this.#mappings = Array.from(text.matchAll(CODE_LINE), ([, start, end, offset, device, inode, path = '']) => ({
      start: Number(`0x${start}`),
      end: Number(`0x${end}`),
      offset: Number(`0x${offset}`),
      path: /^(\/memfd:|\/dev\/zero|\[anon)/.test(path) ? '' : path,
      file: `${device} ${inode} ${path}`,
      inode: Number(inode),
    }));
  }

  /** Undefined for an address in no code that is known. */
  unwind({ ip, sp, fp, link, stack }: RawSample, mostFrames: number): Stack | undefined {
    const stackAt = sp;
    const wordAt = (address: number) =>
      address >= stackAt && address + 8 <= stackAt + stack.length ? addressAt(stack, address - stackAt) : 0;
    if (!this.#mappingOf(ip) && performance.now() > this.#readAtMs + REREAD_MS) this.reread();
    const frames: Frame[] = [];
    for (let frame = this.#frameAt(ip); frame && frames.length < mostFrames; frame = this.#frameAt(ip - 1)) {
      frames.push(frame);
      const { base, baseOffset, returnAt, fpAt } = frame.rule ?? BY_FRAME_POINTER;
      if (returnAt === 'none') return { frames, isWhole: true };
      const callerSp =
        base === 'sp'
          ? sp + baseOffset
          : base === 'fp'
            ? fp + baseOffset
            : base === 'held'
              ? wordAt(fp + baseOffset)
              : 0;
      if (callerSp < sp || (returnAt === 'link' && frames.length > 1)) break;
      ip = returnAt === 'link' ? link : wordAt(callerSp + returnAt);
      // In an epilogue the table may still name a slot that has been popped.
      if (fpAt !== undefined && (fpAt === 'own' || callerSp + fpAt >= sp))
        fp = wordAt(fpAt === 'own' ? fp : callerSp + fpAt);
      sp = callerSp;
    }
    return frames.length > 0 ? { frames, isWhole: false } : undefined;
  }

  #frameAt(address: number): Frame | undefined {
    const mapping = this.#mappingOf(address);
    if (!mapping) return undefined;
    if (!mapping.path) return { binary: undefined, address };
    mapping.binary ??= this.#binaryOf(mapping);
    return mapping.binary.frameAt(address - mapping.start + mapping.offset);
  }

  #mappingOf(address: number): Mapping | undefined {
    for (let [low, high] = [0, this.#mappings.length]; low < high; ) {
      const middle = (low + high) >> 1;
      const mapping = this.#mappings[middle] as Mapping;
      if (address < mapping.start) high = middle;
      else if (address >= mapping.end) low = middle + 1;
      else return mapping;
    }
    return undefined;
  }

  #binaryOf({ path, file, inode }: Mapping): Binary {
    const known = binaries.get(file);
    if (known) return known;
    if (binaries.size >= MOST_BINARIES) binaries.clear();
    // The process may be in a container, or its program deleted. An overlay shows another inode than the one mapped.
    const [inRoot, program] = [`/proc/${this.#threadId}/root${path}`, `/proc/${this.#threadId}/exe`];
    const inodeOf = (way: string) => attempt(() => statSync(way).ino);
    const ways = path.startsWith('/') ? [path, inRoot, program] : [];
    const ourPath =
      ways.find((way) => inodeOf(way) === inode) ?? (inodeOf(path) === inodeOf(inRoot) ? ways[0] : ways[1]);
    const binary = new Binary(path, ourPath);
    binaries.set(file, binary);
    return binary;
  }
}
