// The commands that look at a job, or act on it.
import { JOB_STATES } from '@scansion/protocol';
import type { Command } from 'commander';
import { readChoice, readCount, readName, readPercent, readPid, readProfileSeconds, readSetting } from './arguments.ts';
import { examples, JOB } from './help.ts';
import { addRemoveCommand } from './remove-command.ts';

export function addJobCommands(program: Command): void {
  program
    .command('jobs')
    .description('list jobs, running ones first')
    .argument('[search...]', 'terms that the name, command, id or labels must all hold')
    .option(
      '--state <state>',
      'queued, running (paused or stopped too), succeeded, failed, cancelled or lost',
      readChoice(JOB_STATES),
    )
    .option('--limit <count>', 'the most to list (default: 50; with --json, all)', readCount)
    .option('--json', 'print an array of jobs')
    .action(async (search, options) => (await import('./commands/jobs.ts')).listJobs(search.join(' '), options));

  program
    .command('show')
    .description("show a job's verdict, advice, knobs and actions")
    .argument('<job>', JOB, readName)
    .option('--json', 'print all that is known of it')
    .action(async (job, options) => (await import('./commands/show.ts')).show(job, options));

  program
    .command('compare')
    .description('say what changed between two runs; with one job, since the run of its name before it')
    .argument('<a>', `the baseline: ${JOB}`, readName)
    .argument('[b]', 'the run to judge', readName)
    .option(
      '--fail-slower <percent>',
      'exit with 2 if it is surely this much slower than A, or than its earlier runs',
      readPercent,
    )
    .option('--json', 'print the comparison')
    .addHelpText(
      'after',
      examples(
        'scansion compare nightly',
        'scansion compare before after',
        'scansion compare nightly --fail-slower 10%',
      ),
    )
    .action(async (a, b, options) => (await import('./commands/compare.ts')).compare(a, b, options));

  program
    .command('tune')
    .description('change a knob of a running job, and measure the gain')
    .argument('<job>', JOB, readName)
    .argument('<knob=value>', "`scansion show` lists the job's knobs", readSetting)
    .option('--why <text>', 'the reason to record')
    .option('--wait', 'wait for the verdict')
    .option('--json', 'print the action')
    .addHelpText('after', examples('scansion tune xargs workers=4 --wait', 'scansion tune solver affinity=0-3'))
    .action(async (job, setting, options) => (await import('./commands/act.ts')).tune(job, setting, options));

  program
    .command('profile')
    .summary("sample a running job's code, and list its hot functions")
    .description(
      "Sample a running job's code, and list its hot functions. This sends no signal, unless the job was started with SCANSION_NODE_AGENT=1: Node is then sampled with SIGPROF, which can fail a blocking call.",
    )
    .argument('<job>', JOB, readName)
    .option('--pid <pid>', "which of the job's processes (default: the busiest)", readPid)
    .option('--seconds <seconds>', 'how long to sample for (default: 3)', readProfileSeconds)
    .option('--json', 'print the profile')
    .action(async (job, options) => (await import('./commands/profile.ts')).profile(job, options));

  program
    .command('cancel')
    .summary('end a job')
    .description('End a job: SIGTERM to each of its processes, and SIGKILL after 5 s. An attached job is left running.')
    .argument('<job>', JOB, readName)
    .action(async (job) => (await import('./commands/act.ts')).cancel(job));

  program
    .command('wait')
    .description('wait for jobs to end, and exit with the first status that is not 0')
    .argument('<job...>', JOB, (name, before: string[] = []) => [...before, readName(name)])
    .action(async (jobs) => (await import('./commands/act.ts')).wait(jobs));

  program
    .command('logs')
    .description('print the output of a job that was submitted, or run with --log')
    .argument('<job>', JOB, readName)
    .option('-f, --follow', 'go on until the job ends')
    .action(async (job, options) => (await import('./commands/logs.ts')).logs(job, options));

  program
    .command('fetch')
    .description('put in place the fetched files that the server keeps for a job')
    .argument('<job>', JOB, readName)
    .option('--to <directory>', 'where they land (default: this directory)')
    .action(async (job, options) => (await import('./commands/fetch.ts')).fetchCommand(job, options));

  addRemoveCommand(program);
}
