// The tools of `--tool`, together: the job waits for them at its gate, and they get a moment after its end.
import { closeSync, fstatSync, openSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessIdentity } from '@scansion/procfs';
import { openPipe } from '../process/libc.ts';
import { OutsideTool, type ToolSurroundings } from './outside-tool.ts';

const LAST_OUTPUT_MS = 500;

export class Toolbox {
  readonly #surroundings: ToolSurroundings;
  #tools: OutsideTool[] = [];
  #outputCopied: Promise<unknown> | undefined;

  constructor(surroundings: ToolSurroundings) {
    this.#surroundings = surroundings;
  }

  /** Settles when no tool is to be waited for any more, or `impatient` does. */
  async start(commands: string[][], job: ProcessIdentity, impatient: Promise<unknown>): Promise<void> {
    if (commands.length === 0) return;
    const { watchdog } = this.#surroundings.control;
    const [inputFd, outputFd] = [openSync('/dev/null', 'r'), this.#openOutput()];
    this.#tools = commands.map((argv) => new OutsideTool(argv, job, this.#surroundings));
    for (const [index, tool] of this.#tools.entries()) {
      await tool.start(`tool-${index + 1}`, new Map([inputFd, outputFd, outputFd].entries()));
      watchdog.order(
        'TERM',
        this.#tools.flatMap((each) => each.members()),
      );
    }
    for (const fd of [inputFd, outputFd]) if (fd !== 2) closeSync(fd);
    await Promise.race([Promise.all(this.#tools.map((tool) => tool.untilReady())), impatient]);
    for (const tool of this.#tools) tool.stopWaiting();
  }

  /** Call once `exitCode` is put. */
  async finish(): Promise<void> {
    await Promise.all(this.#tools.map((tool) => tool.finish()));
    if (this.#outputCopied) await Promise.race([this.#outputCopied, delay(LAST_OUTPUT_MS)]);
  }

  /** Tools write to standard error. One in Node would make a pipe there non-blocking for the job too, so they get their own. */
  #openOutput(): number {
    const stream = fstatSync(2);
    if (!stream.isFIFO() && !stream.isSocket()) return 2;
    const { readFd, writeFd } = openPipe();
    const cat = this.#surroundings.family.startCat(readFd, 2);
    closeSync(readFd);
    if (cat === undefined) closeSync(writeFd);
    else this.#outputCopied = this.#surroundings.family.exitOf(cat);
    return cat === undefined ? 2 : writeFd;
  }
}
