// The commands that make a job of a process.
import type { Command } from 'commander';
import { readBound, readLabel, readName, readPath, readPid, readSlots, readTool } from './arguments.ts';
import { examples, TUNABLE } from './help.ts';
import { continueLaunched } from './schedulers.ts';

export function addWatchCommands(program: Command): void {
  /** A command that makes a job, with the flags that all such commands have. */
  const watching = (name: string) =>
    program
      .command(name)
      .option('--name <name>', "the job's name (default: the program's)", readName)
      .option('--label <key=value>', 'a label to search by; may be repeated', readLabel)
      .option('--auto', 'apply the advice by itself, keep what helps and undo the rest')
      .option('--max <knob=value>', 'the most that tuning may set a knob to; may be repeated', readBound)
      .option(
        '--record <file>',
        'write the run to this file or folder, for `scansion import`; needs no server',
        readPath,
      )
      .option('--quiet', 'print neither the link nor the closing lines');

  program.commandsGroup('Jobs:');
  watching('run')
    .summary('run a command and watch it')
    .description(
      'Run a command and print a link to its live page. It keeps its streams, terminal, signals and exit status. ' +
        'If this home has no server, one is started in the background.',
    )
    .usage('[options] -- COMMAND [ARG...]')
    .argument('[command...]', 'the program and its arguments; no shell reads them')
    .option(
      '--jobserver <slots>',
      'give make, ninja, cargo or parallel this many slots, which can then be tuned',
      readSlots,
    )
    .option('--set <knob=value>', 'the value that a knob starts with; may be repeated', readBound)
    .option('--tunable', TUNABLE)
    .option('--tool <command>', 'start this beside the paused job; {pid} is its pid; may be repeated', readTool)
    .option('--log', 'also show the output on the page; the job then writes to pipes')
    .passThroughOptions()
    .addHelpText(
      'after',
      examples(
        'scansion run -- xargs -a files.txt -P 1 -n 1 xz -k',
        'scansion run --auto --max workers=12 --jobserver 2 -- make',
        "scansion run --name nightly --log -- sh -c 'make && make check'",
        "scansion run --tool 'strace -f -o trace.txt -p {pid}' -- ./solve",
      ),
    )
    .action(async (argv, options) => (await import('./commands/run.ts')).run(argv, options));

  watching('attach')
    .summary('watch a process that is already running')
    .description(
      'Watch a running process and its descendants until it ends, and print a link to its live page. ' +
        'Ctrl-C or `scansion cancel` ends only the watching.',
    )
    .argument('[pid]', 'the process (default: TDP_AP_PID, which is then also continued)', readPid)
    .exitOverride(({ exitCode }) => {
      if (exitCode !== 0) continueLaunched();
    })
    .addHelpText('after', examples('scansion attach 4242', 'scansion attach "$(pgrep -n xargs)" --name backup'))
    .action(async (pid, options) => (await import('./commands/attach.ts')).attach(pid, options));

  program
    .command('doctor')
    .description('list what can be measured on this machine, and what would allow the rest')
    .option('--json', 'print the checks')
    .action(async (options) => (await import('./commands/doctor.ts')).doctor(options));
}
