// A child process, and all that it has printed so far.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';

const PATIENCE_MS = 45_000;

type Stream = 'stdout' | 'stderr';

export class Run {
  readonly child: ChildProcess;
  readonly pid: number;
  stdout = '';
  stderr = '';
  readonly exited: Promise<unknown>;
  /** Later than `exited` if a descendant holds its streams. */
  readonly done: Promise<{ code: number | null; signal: NodeJS.Signals | null; stdout: string; stderr: string }>;

  constructor(child: ChildProcess) {
    this.child = child;
    this.pid = child.pid ?? Number.NaN;
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.setEncoding('utf8').on('data', (text) => {
        this[stream] += text;
      });
    }
    // A failure to start is reported once, by `done`.
    this.exited = once(child, 'exit').catch(() => {});
    this.done = once(child, 'close').then(([code, signal]) => ({
      code,
      signal,
      stdout: this.stdout,
      stderr: this.stderr,
    }));
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Waits until it has printed this, and answers with the text that matched. */
  says(expected: string | RegExp, stream: Stream = 'stdout'): Promise<string> {
    return new Promise((resolve, reject) => {
      const stopLooking = () => {
        clearTimeout(timer);
        this.child[stream]?.off('data', look);
      };
      const look = () => {
        const text = this[stream];
        const found = typeof expected === 'string' ? text.includes(expected) && expected : text.match(expected)?.[0];
        if (typeof found !== 'string') return;
        stopLooking();
        resolve(found);
      };
      const giveUp = () => {
        stopLooking();
        reject(new Error(`"${expected}" was not printed.\nstdout: ${this.stdout}\nstderr: ${this.stderr}`));
      };
      const timer = setTimeout(giveUp, PATIENCE_MS);
      this.child[stream]?.on('data', look);
      this.done.then(giveUp, giveUp);
      look();
    });
  }

  /** Waits for its end, and answers with what it printed. Throws if it failed. */
  async output(): Promise<string> {
    const { code, signal, stdout, stderr } = await this.done;
    if (code !== 0) throw new Error(`${this.child.spawnargs.join(' ')} ended with ${code ?? signal}. ${stderr}`);
    return stdout;
  }
}
