// The commands for rules, and their help.
import type { Command } from 'commander';
import { readName } from './arguments.ts';
import { examples, JOB } from './help.ts';

const PATHS = 'rule files, or folders of them';

export function addRuleCommands(program: Command): void {
  const load = () => import('./commands/rules.ts');
  const rules = program
    .commandsGroup('Rules:')
    .command('rules')
    .description('check, test, replay, export and import rules')
    .addHelpText(
      'after',
      examples(
        'scansion rules export rules/',
        'scansion rules check rules/',
        'scansion rules replay rules/too-few-workers.yaml nightly',
        'scansion rules import rules/',
      ),
    );
  rules
    .command('list')
    .description("list the server's rules, with their records and health")
    .option('--json', 'print an array of rules')
    .action(async (options) => (await load()).listRules(options));
  rules
    .command('check')
    .summary('find mistakes in files, and run their tests')
    .description('Find mistakes in files and run their tests, with no server. Exits with 1 if anything is wrong.')
    .argument('<paths...>', PATHS)
    .option('--json', "print an array of each file's problems and tests")
    .action(async (paths, options) => (await load()).checkRules(paths, options));
  rules
    .command('test')
    .description("run rules' tests, and list how each came out")
    .argument('[paths...]', `${PATHS} (default: the server's rules, or with no server the built-in ones)`)
    .option('--json', "print an array of each rule's problems and tests")
    .action(async (paths, options) => (await load()).testRules(paths, options));
  rules
    .command('replay')
    .description('show what a rule would have advised on recorded jobs, beside its saved version')
    .argument('<file>', 'the rule file')
    .argument('[job]', `${JOB} (default: the last fifty jobs)`, readName)
    .option('--json', 'print the replay')
    .action(async (file, job, options) => (await load()).replayRule(file, job, options));
  rules
    .command('export')
    .description("write the server's rules to a folder, one file each")
    .argument('[folder]', 'it is made if need be', 'rules')
    .option('--changed', 'leave out built-in rules that are as they were shipped')
    .option('--force', "write over files that differ from the server's rules")
    .action(async (folder, options) => (await load()).exportRules(folder, options));
  rules
    .command('import')
    .description('save files as rules on the server: all of them, or none if one has a mistake or a failing test')
    .argument('<paths...>', PATHS)
    .action(async (paths) => (await load()).importRules(paths));
  rules
    .command('schema')
    .description('print the JSON Schema of a rule file, for editors')
    .addHelpText('after', examples('scansion rules schema > rule.schema.json'))
    .action(async () => (await load()).printSchema());
}
