import { VERSION } from '@scansion/client/installation';
import { tell } from '@scansion/client/terminal';
import { Refusal } from '@scansion/protocol';
import { makeProgram } from './program.ts';

const program = makeProgram(VERSION);
program.parseAsync().catch((error) => {
  if (!(error instanceof Refusal)) throw error;
  tell(error.message);
  process.exitCode = 1;
});
