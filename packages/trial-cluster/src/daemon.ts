import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '@scansion/protocol';

const STOP_MS = 5000;
const LOOK_MS = 50;

/** One of the cluster's daemons, in the foreground and with a log of its own. */
export class Daemon {
  readonly #child: ChildProcess;
  readonly #name: string;
  readonly #log: string;
  readonly #gone: Promise<void>;
  #isGone = false;

  constructor(argv: string[], log: string, env: NodeJS.ProcessEnv) {
    this.#name = argv[0] ?? '';
    this.#log = log;
    const fd = openSync(log, 'a');
    // Ctrl-C must not reach it before its jobs are cancelled, and yet it must not outlive us if we are killed.
    const options = { detached: true, cwd: '/', env };
    this.#child = spawn('setpriv', ['--pdeathsig', 'TERM', ...argv], { ...options, stdio: ['ignore', fd, fd] });
    closeSync(fd);
    this.#gone = new Promise<void>((resolve) => {
      this.#child.on('exit', () => resolve()).on('error', () => resolve());
    }).then(() => {
      this.#isGone = true;
    });
  }

  get isGone(): boolean {
    return this.#isGone;
  }

  get lastWords(): string {
    return `${this.#name} said: ${readFileSync(this.#log, 'utf8').trim().split('\n').slice(-3).join(' ')}`;
  }

  /** Waits until its log has this. */
  async says(pattern: RegExp): Promise<RegExpExecArray> {
    for (; !this.#isGone; await delay(LOOK_MS)) {
      const found = pattern.exec(readFileSync(this.#log, 'utf8'));
      if (found) return found;
    }
    throw new Refusal('unavailable', this.lastWords);
  }

  /** Until Node has collected the child, its pid is no one else's. */
  async stop(): Promise<void> {
    this.#child.kill('SIGTERM');
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), STOP_MS);
    await this.#gone;
    clearTimeout(timer);
  }
}
