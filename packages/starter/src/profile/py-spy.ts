// Python's lines, through py-spy where it is installed. It reads the interpreter's memory, and stops nothing.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt, readExecutable } from '@scansion/procfs';
import { locate } from '../process/command.ts';
import { ROOT } from './call-tree.ts';
import { type Helpers, runHelper } from './helper.ts';
import type { Recording } from './recording.ts';

export const INSTALL_PY_SPY = "Python's lines need py-spy. Install it with: pip install py-spy";
const REFUSED = 'py-spy may not read this process. Allow it with: sudo sysctl kernel.yama.ptrace_scope=0';
const HERTZ = { thrifty: 25, full: 99 };
const GRACE_SECONDS = 20;
const LIBRARY = /^<frozen |\/lib(64)?\/python[\d.]*t?\/|\/(site|dist)-packages\//;
/** Above this frame, a forked worker has only its parent's stack from the time of the fork. */
const isWorkerStart = ({ name, file }: Line) => name === '_bootstrap' && file.endsWith('multiprocessing/process.py');
const isSending = ({ file }: Line) => /\/(multiprocessing|loky|concurrent\/futures)\//.test(file);

interface Line {
  name: string;
  file: string;
  line: number;
}

/** In the job's own environment, or else on the path. */
export function findPySpy(pid: number, argv: readonly string[]): string | undefined {
  const folders = [argv[0], readExecutable(pid)].flatMap((path) => (path?.startsWith('/') ? dirname(path) : []));
  return [...folders.map((folder) => join(folder, 'py-spy')), 'py-spy'].map((path) => locate(path)).find(Boolean);
}

/** py-spy's raw format: the frames from the outermost, each process among them, and a count. */
export function parseStacks(text: string): { lines: Line[]; isOfWorker: boolean; count: number }[] {
  return [...text.matchAll(/^(.*) (\d+)$/gm)].map(([, stack = '', count]) => {
    const all = stack.split(';').flatMap((frame) => {
      const [, name = '', file, line] = /^(?!process \d)(.*?) \((.*):(\d+)\)$/.exec(frame) ?? [];
      return file ? { name, file, line: Number(line) } : [];
    });
    const start = all.findLastIndex(isWorkerStart);
    const isOfWorker = start >= 0 || (stack.match(/(^|;)process \d+:/g)?.length ?? 0) > 1;
    return { lines: all.slice(Math.max(0, start)), isOfWorker, count: Number(count) };
  });
}

const described = ({ name, file, line }: Line) => ({ name, place: `${basename(file)}:${line}` });
const ownLineOf = (lines: Line[]) => lines.findLast(({ file }) => !LIBRARY.test(file));

/** Answers with why it could not. `pid` is the outermost Python process, whose descendants are sampled too. */
export async function recordWithPySpy(
  helpers: Helpers,
  recording: Recording,
  pySpy: string,
  pid: number,
): Promise<string | undefined> {
  const { plan, tree } = recording;
  const folder = mkdtempSync(join(plan.directory, 'py-spy-'));
  const [outputPath, stacksPath] = [join(folder, 'output'), join(folder, 'stacks')];
  const run = (...words: string[]) =>
    runHelper(helpers, recording, {
      argv: [pySpy, ...words, '--nonblocking', '--full-filenames', `--pid=${pid}`],
      outputPath,
      longestSeconds: plan.seconds + GRACE_SECONDS,
    });
  try {
    const rate = plan.isThrifty ? HERTZ.thrifty : HERTZ.full;
    const { complaint } = await run(
      'record',
      '--subprocesses',
      '--format=raw',
      `--rate=${rate}`,
      `--duration=${Math.ceil(plan.seconds)}`,
      `--output=${stacksPath}`,
    );
    const stacks = parseStacks(attempt(() => readFileSync(stacksPath, 'utf8')) ?? '').filter(
      ({ lines }) => lines.length > 0,
    );
    if (stacks.length === 0) return /permission/i.test(complaint) ? REFUSED : 'py-spy saw no Python code run.';

    // A pool sends its tasks from threads that have none of the program's lines. The first thread waits at that line.
    const sends = ({ lines, isOfWorker }: (typeof stacks)[number]) =>
      !isOfWorker && !ownLineOf(lines) && lines.some(isSending);
    let sender: Line | undefined;
    if (stacks.some(sends)) {
      await run('dump', '--json');
      const threads: { frames: { name: string; filename: string; line: number }[] }[] =
        attempt(() => JSON.parse(readFileSync(outputPath, 'utf8'))) ?? [];
      sender = ownLineOf(
        threads.flatMap(({ frames }) => frames.map(({ filename: file, ...frame }) => ({ ...frame, file }))).reverse(),
      );
    }
    for (const stack of stacks) {
      const lines = sender && sends(stack) ? [sender, ...stack.lines] : stack.lines;
      const nodes = [ROOT];
      for (const { name, place } of lines.map(described)) nodes.push(tree.call(nodes.at(-1) ?? ROOT, name, place));
      // The hot lines are the program's own, each with the time of the libraries that it calls.
      const own = ownLineOf(lines);
      tree.count(nodes.at(-1) ?? ROOT, stack.count, own && nodes[lines.indexOf(own) + 1]);
      if (sender && sends(stack)) recording.countRole('sending', described(sender), stack.count);
    }
    return undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
