// The commands and their help. Each one's code loads only when it runs, which keeps `run` quick to start.
import { JOB_STATES, Refusal } from '@scansion/protocol';
import { Command } from 'commander';
import {
  collect,
  readBasePath,
  readBound,
  readChoice,
  readCount,
  readDays,
  readDiskSize,
  readLabel,
  readName,
  readPath,
  readPid,
  readPort,
  readProfileSeconds,
  readSetting,
  readSlots,
  readTool,
} from './arguments.ts';
import { examples, JOB } from './help.ts';
import { VERSION } from './installation.ts';
import { addLinkCommands } from './link-commands.ts';
import { addPoolCommands } from './pool-commands.ts';
import { addRuleCommands } from './rule-commands.ts';
import { continueLaunched } from './schedulers.ts';
import { addShareCommands } from './share-commands.ts';
import { tell } from './terminal.ts';

const ENVIRONMENT = `
Environment:
  SCANSION_HOME   where data and tokens are kept (default: ~/.scansion)
  SCANSION_URL    the server to use (default: the server of this home)
  SCANSION_TOKEN  the token to send; for serve, the operator token to accept`;

const program = new Command('scansion')
  .description('Watch a parallel job live, see what holds it back, tune it, and measure the gain.')
  .version(VERSION)
  .enablePositionalOptions()
  .showHelpAfterError('Add --help to see how the command is used.')
  .addHelpText('after', `${ENVIRONMENT}\n${examples('scansion demo', 'scansion run -- make -j4')}`);

/** A command that makes a job, with the flags that all such commands have. */
const watching = (name: string) =>
  program
    .command(name)
    .option('--name <name>', "the job's name (default: the program's)", readName)
    .option('--label <key=value>', 'a label to search by; may be repeated', readLabel)
    .option('--auto', 'apply the advice by itself, keep what helps and undo the rest')
    .option('--max <knob=value>', 'the most that tuning may set a knob to; may be repeated', readBound)
    .option('--record <file>', 'write the run to this file or folder, for `scansion import`; needs no server', readPath)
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
  .command('jobs')
  .description('list jobs, running ones first')
  .argument('[search]', 'text in the name, command, id or labels')
  .option(
    '--state <state>',
    'queued, running (paused too), succeeded, failed, cancelled or lost',
    readChoice(JOB_STATES),
  )
  .option('--limit <count>', 'the most to list (default: 50; with --json, all)', readCount)
  .option('--json', 'print an array of jobs')
  .action(async (search, options) => (await import('./commands/jobs.ts')).listJobs(search, options));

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
  .option('--json', 'print the comparison')
  .addHelpText('after', examples('scansion compare nightly', 'scansion compare before after'))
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
  .description("sample a running job's code, and list its hot functions")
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
  .description('wait for a job to end, and exit with its status')
  .argument('<job>', JOB, readName)
  .action(async (job) => (await import('./commands/act.ts')).wait(job));

addRuleCommands(program);
addPoolCommands(program);
addShareCommands(program);

program.commandsGroup('Server:');
program
  .command('demo')
  .description('tell the whole story on real jobs, in about two minutes; Ctrl-C removes all of it')
  .option('--loop', 'start again after each round')
  .action(async (options) => (await import('./commands/demo.ts')).demo(options));
// The demo's own processes. They are no part of the public surface.
program.command('demo-clear', { hidden: true }).action(async () => (await import('./demo/janitor.ts')).clearUp());
program
  .command('demo-load <cpu>', { hidden: true })
  .action(async (cpu) => (await import('./demo/load.ts')).keepCpuBusy(Number(cpu)));

program
  .command('open')
  .description('print a link to the dashboard and open it, starting the server if need be')
  .argument('[job]', JOB, readName)
  .action(async (job) => (await import('./commands/open.ts')).open(job));

program
  .command('serve')
  .description('run the server in the foreground')
  .option('--port <port>', 'the port (default: the last one used, else 7717, else any free one)', readPort)
  .option('--host <address>', 'the address to listen on; 0.0.0.0 lets other machines in', '127.0.0.1')
  .option('--allow-host <name>', 'another name that browsers reach it by; may be repeated', collect)
  .option('--node-url <url>', "where Slurm's nodes reach it (default: the address that it listens on)")
  .option('--base-path <path>', 'the path that a proxy serves it under, such as /scansion', readBasePath)
  .option('--keep-days <days>', 'fold a run this long after its end (default: as last time, else 30)', readDays)
  .option(
    '--max-disk <size>',
    'past this, fold and then remove the oldest runs (default: as last time, else 10G)',
    readDiskSize,
  )
  .action(async (options) => (await import('./commands/serve.ts')).serve(options));

program
  .command('backup')
  .description('copy the whole store of a running server to one file')
  .argument('<file>', 'to restore it, put it in an empty SCANSION_HOME as scansion.duckdb')
  .action(async (file) => (await import('./commands/share.ts')).backup(file));

program
  .command('stop')
  .description('stop the server; jobs run on, and report when it is back')
  .action(async () => (await import('./commands/stop.ts')).stop());

addLinkCommands(program);

const token = program.command('token').description('create, list and revoke access tokens');
token
  .command('create')
  .description('make a token and print it, this once')
  .argument('<name>', 'who or what holds it; actions are recorded under this name', readName)
  .option(
    '--role <role>',
    'operator, viewer (changes nothing), runner (reports its own jobs) or agent',
    readChoice(['operator', 'viewer', 'runner', 'agent']),
    'viewer',
  )
  .action(async (name, { role }) => (await import('./commands/token.ts')).createToken(name, role));
token
  .command('list')
  .description('list names and roles')
  .option('--json', 'print an array of tokens')
  .action(async (options) => (await import('./commands/token.ts')).listTokens(options));
token
  .command('revoke')
  .description('end a token, with its links and sign-ins')
  .argument('<name>', "the token's name", readName)
  .action(async (name) => (await import('./commands/token.ts')).revokeToken(name));

program.parseAsync().catch((error) => {
  if (!(error instanceof Refusal)) throw error;
  tell(error.message);
  process.exitCode = 1;
});
