// Runs HTCondor's commands.
import { Refusal } from '@scansion/protocol';
import { runProgram } from '../batch/program.ts';

/** Answers with what it printed. Throws a Refusal with HTCondor's own words, and the fix. */
export async function askCondor(program: string, args: string[], cwd?: string): Promise<string> {
  const result = await runProgram(program, args, process.env, cwd);
  if (result.kind === 'printed') return result.stdout;
  if (result.kind === 'missing') {
    const fix = "Run the server on one of the pool's access points.";
    throw new Refusal('unavailable', `The server has no HTCondor (${program}: command not found). ${fix}`);
  }
  const fix =
    program === 'condor_submit' && process.getuid?.() === 0
      ? 'HTCondor takes no job from root, so run the server as a plain user.'
      : "Check that condor_q and condor_status work for the server's user.";
  throw new Refusal('unavailable', `${program} failed: "${result.words}". ${fix}`);
}
