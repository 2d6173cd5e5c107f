// The commands that take a job away as a file, or bring one in.
import type { Command } from 'commander';
import { readName, readPath } from './arguments.ts';
import { examples, JOB } from './help.ts';

export function addShareCommands(program: Command): void {
  program.commandsGroup('Sharing:');
  program
    .command('report')
    .description("write a job's verdict, charts and actions as one HTML file")
    .argument('<job>', JOB, readName)
    .option('-o, --output <file>', 'the file, ending in .html (default: NAME-ID.html)')
    .addHelpText('after', examples('scansion report xargs -o xargs.html'))
    .action(async (job, { output }) => (await import('./commands/share.ts')).report(job, output));

  program
    .command('export')
    .description('write every sample of a job as CSV or Parquet')
    .argument('<job>', JOB, readName)
    .option('-o, --output <file>', 'the file, ending in .csv or .parquet (default: NAME-ID.csv)')
    .addHelpText('after', examples('scansion export xargs -o samples.parquet'))
    .action(async (job, { output }) => (await import('./commands/share.ts')).exportSamples(job, output));

  program
    .command('import')
    .description('bring in runs that were recorded with --record, with their findings and their own times')
    .argument('<file...>', 'a recording, which brings those beside it named FILE.*; a spool; or a folder of them')
    .addHelpText('after', examples('scansion import solve.scansion', 'scansion import recordings/'))
    .action(async (paths) => (await import('./commands/import.ts')).importRuns(paths));
  // What a killed starter's watchdog runs. It is no part of the public surface.
  program
    .command('deliver <file>', { hidden: true })
    .action(async (path) => (await import('./commands/deliver.ts')).deliver(path));

  program
    .command('starter')
    .description('write the light starter: one file that runs jobs wherever Node is, with nothing to install')
    .option('-o, --output <file>', 'the file', readPath, 'scansion-starter.cjs')
    .addHelpText('after', examples('scansion starter -o /shared/bin/scansion'))
    .action(async ({ output }) => (await import('./commands/starter.ts')).writeLightStarter(output));
}
