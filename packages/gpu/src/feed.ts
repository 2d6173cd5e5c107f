// The readings of the machine's cards, from a reader that may be slow, stuck or dead.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { attempt } from '@scansion/procfs';
import type { CardReading, ReaderLine } from './reading.ts';

export const LIBRARY = 'libnvidia-ml.so.1';
/** Where the driver shows itself: on Linux, and under WSL. */
export const DRIVER_FILES = ['/dev/nvidiactl', '/dev/dxg'];
const STALE_MS = 2500;
/** A card that no process keeps open takes seconds to wake. */
const START_MS = 15_000;
const RESTART_MS = { first: 2000, most: 600_000 };

/** Whether there is any point in starting a reader. It loads nothing. */
export function hasNvml(): boolean {
  const folders = process.env.LD_LIBRARY_PATH?.split(':').filter(Boolean) ?? [];
  return (
    [...DRIVER_FILES, ...folders.map((folder) => join(folder, LIBRARY))].some((path) => existsSync(path)) ||
    attempt(() => readFileSync('/etc/ld.so.cache').includes(LIBRARY)) === true
  );
}

/** Runs this command beside its caller, with no input. */
export type StartReader = (
  argv: [string, string],
  environment: NodeJS.ProcessEnv,
) => { output: Readable; stop(): void };

/** Not for a starter, which collects its own children. */
export const startAsChild: StartReader = ([program, script], env) => {
  const { spawn } = process.getBuiltinModule('node:child_process');
  const child = spawn(program, [script], { env, stdio: ['ignore', 'pipe', 'ignore'] }).on('error', () => {});
  return { output: child.stdout, stop: () => child.kill('SIGKILL') };
};

export class CardFeed {
  /** Settles at the first reading, or the first sign that none will come. */
  readonly started: Promise<void>;
  readonly #start: StartReader;
  #settle = () => {};
  #reader: ReturnType<StartReader> | undefined;
  #latest: CardReading[] | undefined;
  #untaken: CardReading[][] = [];
  #heardAtMs = performance.now();
  #failure: string | undefined;
  #restart: NodeJS.Timeout | undefined;
  #restartMs = RESTART_MS.first;
  #isClosed = false;

  constructor(start: StartReader) {
    this.#start = start;
    this.started = new Promise((resolve) => {
      this.#settle = resolve;
      setTimeout(resolve, START_MS).unref();
    });
    this.#run();
  }

  /** Why there are no readings, to follow "because". */
  get problem(): string | undefined {
    if (this.#failure || this.#latest?.length === 0) return this.#failure ?? 'the driver shows no card';
    const isLate = performance.now() - this.#heardAtMs > (this.#latest ? STALE_MS : START_MS);
    return isLate ? 'the driver does not answer' : undefined;
  }

  /** The latest reading, with the mean of the busy shares since the last call. Undefined if there is no fresh one. */
  take(): CardReading[] | undefined {
    const all = this.#untaken.splice(0);
    if (this.problem) return undefined;
    return this.#latest?.map((card) => {
      const shares = all.flatMap((cards) => cards.find(({ uuid }) => uuid === card.uuid)?.busy ?? []);
      const isKnown = card.busy !== null && shares.length > 0;
      return isKnown ? { ...card, busy: shares.reduce((sum, share) => sum + share) / shares.length } : card;
    });
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#restart);
    this.#reader?.stop();
    this.#reader?.output.destroy();
  }

  /** One that is stuck is left alone, since another would only get stuck beside it. */
  #run(): void {
    const environment = { ...process.env, NODE_OPTIONS: undefined };
    this.#reader = attempt(() => this.#start([process.execPath, join(__dirname, 'gpu-reader.js')], environment));
    if (!this.#reader) return void this.#lose('its reader could not be started');
    let cause = 'the driver’s library crashed';
    const lines = createInterface({ input: this.#reader.output }).on('error', () => {});
    lines.on('line', (text) => {
      // The library may print words of its own.
      const line: ReaderLine | undefined = text.startsWith('{') ? attempt(() => JSON.parse(text)) : undefined;
      if (line && 'problem' in line) cause = `NVML says “${line.problem}”`;
      else if (line) this.#hear(line.cards);
    });
    lines.on('close', () => this.#latest?.length === 0 || this.#lose(cause));
  }

  #hear(cards: CardReading[]): void {
    [this.#latest, this.#heardAtMs, this.#failure] = [cards, performance.now(), undefined];
    this.#untaken.push(cards);
    this.#settle();
  }

  /** A driver that has never answered is not asked again. */
  #lose(cause: string): void {
    [this.#reader, this.#failure] = [undefined, cause];
    this.#settle();
    if (this.#isClosed || !this.#latest) return;
    this.#restart = setTimeout(() => this.#run(), this.#restartMs).unref();
    this.#restartMs = Math.min(RESTART_MS.most, 4 * this.#restartMs);
  }
}
