import { type Command, InvalidArgumentError } from 'commander';
import { readLabel, readName } from './arguments.ts';
import { examples } from './help.ts';

function readAge(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Give a number of days, such as 30 or 0.5.');
  return Number(text);
}

export function addRemoveCommand(program: Command): void {
  program
    .command('remove')
    .summary('remove ended runs for good')
    .description("Remove ended runs for good, with what was learned from them and their text in the store's files.")
    .argument('[job...]', 'ids, or names for their latest runs', (text, earlier: string[] = []) => [
      ...earlier,
      readName(text),
    ])
    .option('--older-than <days>', 'all that ended longer ago than this', readAge)
    .option('--label <key=value>', 'all that have this label; may be repeated, and then all must match', readLabel)
    .option('--dry-run', 'list them, and remove nothing')
    .option('--json', 'print what was removed and what was not')
    .addHelpText('after', examples('scansion remove nightly', 'scansion remove --older-than 90 --label team=ci'))
    .action(async (jobs, options) => (await import('./commands/remove.ts')).remove(jobs, options));
}
