import type { Command } from 'commander';
import { readName } from './arguments.ts';
import { examples } from './help.ts';

const load = () => import('./commands/link.ts');

export function addLinkCommands(program: Command): void {
  const link = program
    .command('link')
    .description('create, list and revoke links that open the wall on a shared screen');
  link
    .command('create')
    .description('print a link that opens the wall with no login, changes nothing, and lasts until it is revoked')
    .argument('<name>', 'the screen or the people that it is for', readName)
    .option('--hide-commands', 'show it no command lines, directories, file names or output')
    .addHelpText('after', examples('scansion link create lobby --hide-commands'))
    .action(async (name, options) => (await load()).createLink(name, options));
  link
    .command('list')
    .description('list the links, with their addresses')
    .option('--json', 'print an array of links')
    .action(async (options) => (await load()).listLinks(options));
  link
    .command('revoke')
    .description('end a link, and the pages that are open on it')
    .argument('<name>', "the link's name")
    .action(async (name) => (await load()).revokeLink(name));
}
