// One process's files under /proc. Each reader answers undefined if the process has gone or the file is closed to us.
import { readFileSync } from 'node:fs';
import { attempt, bytesField, countOf, field, listNumbers, readLink, readSmall } from './read.ts';
import { parseStat, readOfLiveThread } from './stat.ts';

export interface Memory {
  /** Resident, and not backed by a file. */
  privateBytes: number;
  sharedBytes: number;
  fileBytes: number;
  /** The most that was ever resident, file pages included. */
  peakResidentBytes: number;
}

export function readMemory(pid: number): Memory | undefined {
  return readOfLiveThread(pid, (id) => parseMemory(readSmall(`/proc/${id}/status`)));
}

export function parseMemory(text = ''): Memory | undefined {
  const privateBytes = bytesField(text, 'RssAnon');
  if (privateBytes === undefined) return undefined;
  return {
    privateBytes,
    sharedBytes: bytesField(text, 'RssShmem') ?? 0,
    fileBytes: bytesField(text, 'RssFile') ?? 0,
    peakResidentBytes: bytesField(text, 'VmHWM') ?? 0,
  };
}

/** The process's share of the memory that no file backs. The kernel walks every page for this. */
export function readProportionalBytes(pid: number): number | undefined {
  const text = readOfLiveThread(pid, (id) => readSmall(`/proc/${id}/smaps_rollup`) || undefined) ?? '';
  const anonymous = bytesField(text, 'Pss_Anon');
  // Kernels before 5.3 give only the sum, with file pages in it.
  return anonymous === undefined ? bytesField(text, 'Pss') : anonymous + (bytesField(text, 'Pss_Shmem') ?? 0);
}

export interface Io {
  readBytes: number;
  writeBytes: number;
  diskReadBytes: number;
  diskWriteBytes: number;
}

const IO_KEYS = ['rchar', 'wchar', 'syscr', 'syscw', 'read_bytes', 'write_bytes'];
const IO_LINES = new RegExp(`^${IO_KEYS.map((key) => `${key}: (\\d{1,20})\\n`).join('')}`);

/** The counters include the children that it has waited for. */
export function readIo(pid: number): (Io & { calls: number }) | undefined {
  return readOfLiveThread(pid, (id) => parseIo(readSmall(`/proc/${id}/io`)));
}

export function parseIo(text: string | undefined): (Io & { calls: number }) | undefined {
  const counts = IO_LINES.exec(text ?? '');
  if (!counts) return undefined;
  return {
    calls: Number(counts[3]) + Number(counts[4]),
    readBytes: Number(counts[1]),
    writeBytes: Number(counts[2]),
    diskReadBytes: Number(counts[5]),
    diskWriteBytes: Number(counts[6]),
  };
}

export interface Schedule {
  runSeconds: number;
  waitSeconds: number;
  /** How often it has been given a core. */
  turns: number;
}

export function readSchedule(pid: number, threadId: number): Schedule | undefined {
  return parseSchedule(readSmall(`/proc/${pid}/task/${threadId}/schedstat`));
}

export function parseSchedule(text = ''): Schedule | undefined {
  const [run, wait, turns] = text.split(' ', 3).map(countOf);
  if (run === undefined || wait === undefined || turns === undefined) return undefined;
  return { runSeconds: run / 1e9, waitSeconds: wait / 1e9, turns };
}

/** In place of `schedstat`, from a thread's `stat` and `status`. The wait for a core is in neither, and stays 0. */
export function parseCoarseSchedule(stat = '', status = ''): Schedule | undefined {
  const runSeconds = parseStat(stat)?.cpuSeconds;
  const switches = ['voluntary', 'nonvoluntary'].map((kind) => countOf(field(status, `${kind}_ctxt_switches`)) ?? 0);
  return runSeconds === undefined ? undefined : { runSeconds, waitSeconds: 0, turns: switches.reduce((a, b) => a + b) };
}

export function readThreadIds(pid: number): number[] {
  return listNumbers(`/proc/${pid}/task`);
}

/** The children that one thread started or adopted. `start` is the first read of its file, if that has been made. */
export function readChildren(pid: number, threadId: number, start?: string): number[] {
  const path = `/proc/${pid}/task/${threadId}/children`;
  let text = start ?? readSmall(path) ?? '';
  // This file comes a page at a time.
  if (text.length > 4000) text = attempt(() => readFileSync(path, 'utf8')) ?? '';
  return text === '' ? [] : parseChildren(text);
}

/** Never 0 or a negative, which as a pid would stand for a whole group. */
export function parseChildren(text: string): number[] {
  return text
    .split(' ')
    .map(Number)
    .filter((pid) => pid > 0 && pid < 2 ** 31);
}

export function canListChildren(): boolean {
  return readSmall('/proc/thread-self/children') !== undefined;
}

export function readAllChildren(pid: number): number[] {
  return readThreadIds(pid).flatMap((threadId) => readChildren(pid, threadId));
}

/** The first 64 KiB of the arguments. */
export function readArguments(pid: number): string[] | undefined {
  const text = readOfLiveThread(pid, (id) => readSmall(`/proc/${id}/cmdline`) || undefined);
  return text ? text.replace(/\0$/, '').split('\0') : undefined;
}

export function readExecutable(pid: number): string | undefined {
  return readOfLiveThread(pid, (id) => readLink(`/proc/${id}/exe`));
}

/** The number of the system call that the process sleeps or is stopped in. */
export function readSystemCall(pid: number): string | undefined {
  return readSmall(`/proc/${pid}/syscall`)?.split(' ')[0];
}

/** A path, or the likes of `pipe:[81]` and `socket:[82]`. */
export function readDescriptor(pid: number, fd: number): string | undefined {
  return readOfLiveThread(pid, (id) => readLink(`/proc/${id}/fd/${fd}`));
}

export function readDescriptors(pid: number): Map<number, string> {
  const readAll = (id: number) => {
    const targets = new Map<number, string>();
    for (const fd of listNumbers(`/proc/${id}/fd`).sort((a, b) => a - b)) {
      const target = readLink(`/proc/${id}/fd/${fd}`);
      if (target !== undefined) targets.set(fd, target);
    }
    return targets.size > 0 ? targets : undefined;
  };
  return readOfLiveThread(pid, readAll) ?? new Map();
}

export function readDescriptorFlags(pid: number, fd: number): number {
  const text = readOfLiveThread(pid, (id) => readSmall(`/proc/${id}/fdinfo/${fd}`));
  return Number.parseInt(field(text ?? '', 'flags') ?? '0', 8);
}

export interface Signals {
  pending(signal: number): boolean;
  ignored(signal: number): boolean;
  caught(signal: number): boolean;
}

export function readSignals(pid: number): Signals | undefined {
  const text = readSmall(`/proc/${pid}/status`);
  if (!text) return undefined;
  const inMask = (key: string) => (signal: number) =>
    ((BigInt(`0x${field(text, key) ?? 0}`) >> BigInt(signal - 1)) & 1n) === 1n;
  return { pending: inMask('ShdPnd'), ignored: inMask('SigIgn'), caught: inMask('SigCgt') };
}

export function readOpenFilesLimit(pid: number): { soft: number; hard: number } | undefined {
  const match = readSmall(`/proc/${pid}/limits`)?.match(/^Max open files +(\d+) +(\d+)/m);
  return match ? { soft: Number(match[1]), hard: Number(match[2]) } : undefined;
}
