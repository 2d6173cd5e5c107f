// What a JVM shows with no flag and no attach: its threads' names, and the counters that it publishes in a file.
import { readFileSync } from 'node:fs';
import { attempt, readBytes, readCall, readStat } from '@scansion/procfs';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { AddressSpace } from './address-space.ts';

const COLLECTOR = /^(GC Thread|G1 |VM Thread|ParGC|Z(Worker|Director|Driver)|X(Worker|Director|Driver)|Shenandoah)/;
const COMPILER = /^(C[12]|JVMCI) ?Compiler/;
const SERVICE =
  /^(VM Periodic|Reference Handl|Finalizer|Signal Dispatch|Service Thread|Monitor Deflati|Sweeper thread|Notification Th|Common-Cleaner|process reaper|Z[A-Z])/;
const HEAP_COUNTER = /sun\.gc\.generation\.[01]\.(space\.\d\.used|maxCapacity)\0/g;
/** An entry of the counters' file has its name this far in, and the offset of its value just before that. */
const NAME_AT = 20;

const threadNames = new WeakMap<WatchedProcess, Map<number, string>>();

const isJvm = ({ stat }: WatchedProcess) => stat.threads > 4 && /^java[cw]?$/.test(stat.name);

function threadNameOf(watched: WatchedProcess, threadId: number): string {
  const names = threadNames.get(watched) ?? new Map<number, string>();
  threadNames.set(watched, names);
  if (names.size > 4 * watched.stat.threads) names.clear();
  const name = names.get(threadId) ?? readStat(watched.stat.pid, threadId)?.name ?? '';
  names.set(threadId, name);
  return name;
}

/** Of a process that is known to be a JVM. */
export function jvmActivityOf(watched: WatchedProcess, threadId: number): 'gc' | 'compile' | undefined {
  const name = threadNameOf(watched, threadId);
  return COLLECTOR.test(name) ? 'gc' : COMPILER.test(name) ? 'compile' : undefined;
}

/** Such a thread wakes on the JVM's own timers, and does nothing of the program's. */
export function isJvmHelper(watched: WatchedProcess, threadId: number): boolean {
  return isJvm(watched) && [COLLECTOR, COMPILER, SERVICE].some((names) => names.test(threadNameOf(watched, threadId)));
}

const spaces = new WeakMap<WatchedProcess, AddressSpace>();

/** A thread that waits to enter a `synchronized` block wakes each second, as a sleeper might. Its stack tells them apart. */
export function waitsForJavaMonitor(watched: WatchedProcess, threadId: number): boolean {
  const [sp, ip] = (isJvm(watched) && readCall(watched.stat.pid, threadId)?.words.slice(6)) || [];
  const stack = sp && readBytes(threadId, sp, 1024);
  if (!stack) return false;
  const space = spaces.get(watched) ?? new AddressSpace(threadId);
  spaces.set(watched, space);
  const { frames = [] } = space.unwind({ ip: Number(ip), sp: Number(sp), fp: 0, link: 0, stack }, 8) ?? {};
  return frames.some(({ binary, address }) => /ObjectMonitor\d+enter/i.test(binary?.symbolAt(address) ?? ''));
}

export function parseHeap(counters: Buffer): { usedBytes: number; limitBytes: number } | undefined {
  const found = [...counters.toString('latin1').matchAll(HEAP_COUNTER)].map(({ index, 1: name }) => ({
    isLimit: name === 'maxCapacity',
    bytes: counters.readUIntLE(index - NAME_AT + counters.readUInt32LE(index - 4), 6),
  }));
  const [young = 0, old = 0] = found.filter(({ isLimit }) => isLimit).map(({ bytes }) => bytes);
  const usedBytes = found.reduce((total, { isLimit, bytes }) => total + (isLimit ? 0 : bytes), 0);
  // Under G1, either generation may take the whole heap.
  return found.length > 0
    ? { usedBytes, limitBytes: Math.abs(young - old) < old / 100 ? old : young + old }
    : undefined;
}

export function readJvmHeap(pid: number): ReturnType<typeof parseHeap> {
  const path = attempt(() => / (\/\S*\/hsperfdata_\S+)$/m.exec(readFileSync(`/proc/${pid}/maps`, 'utf8'))?.[1]);
  return path ? attempt(() => parseHeap(readFileSync(`/proc/${pid}/root${path}`))) : undefined;
}
