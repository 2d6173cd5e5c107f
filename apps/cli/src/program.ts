// The commands and their help. Each one's code loads only when it runs, which keeps `run` quick to start.

import { Command } from 'commander';
import { addExperimentCommands } from './experiment-commands.ts';
import { examples } from './help.ts';
import { addJobCommands } from './job-commands.ts';
import { addPoolCommands } from './pool-commands.ts';
import { addRuleCommands } from './rule-commands.ts';
import { addServerCommands } from './server-commands.ts';
import { addShareCommands } from './share-commands.ts';
import { addWatchCommands } from './watch-commands.ts';

const ENVIRONMENT = `
Environment:
  SCANSION_HOME   where data and tokens are kept (default: ~/.scansion)
  SCANSION_URL    the server to use (default: the server of this home)
  SCANSION_TOKEN  the token to send; for serve, the operator token to accept`;

export function makeProgram(version: string): Command {
  const program = new Command('scansion')
    .description('Watch a parallel job live, see what holds it back, tune it, and measure the gain.')
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how the command is used.')
    .addHelpText('after', `${ENVIRONMENT}\n${examples('scansion demo', 'scansion run -- make -j4')}`);

  addWatchCommands(program);
  addJobCommands(program);
  addExperimentCommands(program);
  addRuleCommands(program);
  addPoolCommands(program);
  addShareCommands(program);
  addServerCommands(program);

  return program;
}
