// Printing never goes through process.stdout or process.stderr. Touching either makes a pipe non-blocking,
// also for the job that shares it.
import { writeSync } from 'node:fs';

/** Says whether anybody reads it. */
function writeAll(fd: number, text: string): boolean {
  const bytes = Buffer.from(text);
  for (let offset = 0; offset < bytes.length; ) {
    try {
      offset += writeSync(fd, bytes, offset);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return false;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
  return true;
}

/** Node itself reaches for process.stderr, for example whenever a socket closes. */
export function guardStandardStreams(): void {
  for (const [name, fd] of Object.entries({ stdout: 1, stderr: 2 })) {
    const ignore = () => stream;
    const write = (text: unknown) => writeAll(fd, String(text));
    const stream: object = { fd, write, on: ignore, once: ignore, removeListener: ignore };
    Object.defineProperty(process, name, { value: stream });
  }
}

/** Users' text must not be able to move the cursor or retitle the terminal. */
function plain(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) =>
    JSON.stringify(control)
      .slice(1, -1)
      .replace(/\p{Cc}/u, '?'),
  );
}

export function print(...lines: string[]): void {
  writeAll(1, lines.map((line) => `${plain(line)}\n`).join(''));
}

/** A job's own output. A terminal gets its colours and redrawn lines, and no other command. Says whether anybody reads it. */
export function printOutput(text: string, isTerminal: boolean): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's commands begin with one
  const control = /(\x1b\[[\d;:]*[mK]|[\x08\t\n\r])|\p{Cc}/gu;
  return writeAll(1, isTerminal ? text.replace(control, (found, harmless) => harmless ?? plain(found)) : text);
}

export function printError(...lines: string[]): void {
  writeAll(2, lines.map((line) => `${plain(line)}\n`).join(''));
}

export function printJson(value: unknown): void {
  writeAll(1, `${JSON.stringify(value, null, 2)}\n`);
}

export function tell(message: string): void {
  printError(`scansion: ${message}`);
}

export function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(plain));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** For a terminal: writes over the last such line, until `isLast`. */
export function tellInPlace(message: string, isLast: boolean): void {
  writeAll(2, `\rscansion: ${plain(message)}\x1b[K${isLast ? '\n' : ''}`);
}
