// Runs one of a batch system's commands. No shell reads its arguments, and no token is in its environment.
import { execFile } from 'node:child_process';

/** The command line gives up on us after 30 s. */
export const ANSWER_MS = 20_000;
const MOST_BYTES = 256 * 2 ** 20;
const WORDS_CHARS = 600;

type Result = { kind: 'printed'; stdout: string } | { kind: 'missing' } | { kind: 'failed'; words: string };

function wordsOf(stderr: string): string {
  const lines = stderr.split('\n').map((line) =>
    line
      .replace(/^(\w+: (error|fatal)|ERROR): /, '')
      .trim()
      .replace(/\.$/, ''),
  );
  return [...new Set(lines.filter(Boolean))].join('. ').slice(-WORDS_CHARS);
}

export function runProgram(program: string, args: string[], given: NodeJS.ProcessEnv, cwd = '/'): Promise<Result> {
  const env = Object.fromEntries(Object.entries(given).filter(([name]) => !name.startsWith('SCANSION_')));
  const options = { env, cwd, timeout: ANSWER_MS, killSignal: 'SIGKILL', maxBuffer: MOST_BYTES } as const;
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) return resolve({ kind: 'printed', stdout });
      if (error.code === 'ENOENT') return resolve({ kind: 'missing' });
      const silence = error.killed ? `It did not answer in ${ANSWER_MS / 1000} s` : '';
      resolve({
        kind: 'failed',
        words: wordsOf(`${stderr || stdout}\n${silence}`) || `It exited with status ${error.code}`,
      });
    });
  });
}
