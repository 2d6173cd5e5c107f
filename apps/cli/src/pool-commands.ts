// The pool's commands and their help.
import { OWN_LAUNCHERS } from '@scansion/protocol';
import type { Command } from 'commander';
import {
  collect,
  readBound,
  readChoice,
  readCount,
  readLabel,
  readName,
  readPlace,
  readSize,
  readTool,
  readVariable,
} from './arguments.ts';
import { examples, JOB, TUNABLE } from './help.ts';
import { addPeerCommands } from './peer-commands.ts';

export function addPoolCommands(program: Command): void {
  program.commandsGroup('Pool:');
  program
    .command('agent')
    .summary('offer this machine to the pool')
    .description(
      'Offer this machine to the pool, until Ctrl-C. It dials the server, and runs the jobs that it is sent.',
    )
    .option('--name <name>', "the host's name (default: the machine's)", readName)
    .option('--cores <count>', 'the cores to offer (default: all of --cpus)', readCount)
    .option('--cpus <list>', 'measure and use only these CPUs, such as 0-3,8')
    .option('--memory <size>', "the memory to offer, such as 16G (default: the machine's)", readSize)
    .option('--gpus <list>', 'the GPUs to offer, such as 0,1 or none (default: all that CUDA_VISIBLE_DEVICES allows)')
    .option('--label <key=value>', 'a label that jobs can require; may be repeated', readLabel)
    .addHelpText('after', examples('SCANSION_URL=http://head:7717 SCANSION_TOKEN=… scansion agent --label rack=one'))
    .action(async (options) => (await import('./commands/agent.ts')).agent(options));

  // How an agent starts a job's starter. It is no part of the public surface.
  program.command('launch', { hidden: true }).action(async () => (await import('./commands/launch.ts')).launch());
  program
    .command('measure-node <folder> <plan>', { hidden: true })
    .action(async (folder, plan) => (await import('./commands/measure-node.ts')).measureThisNode(folder, plan));

  program
    .command('submit')
    .summary('queue a job for the best idle host, a batch system or another domain')
    .description('Queue a job for the best idle host, and print its id. Earlier runs fill in what you leave out.')
    .usage('[options] (-f job.yaml | -- COMMAND [ARG...])')
    .argument('[command...]', 'the program and its arguments; no shell reads them')
    .option('-f, --file <path>', 'a YAML job file; flags win over it')
    .option('--name <name>', "the job's name (default: its script's or main program's)", readName)
    .option('--cores <count>', 'the cores that it needs', readCount)
    .option('--memory <size>', 'the memory that it needs, such as 4G', readSize)
    .option('--gpus <count>', 'the GPUs that it needs, on each node')
    .option('--directory <path>', 'where it runs; a quoted ~ is the home on its host (default: this directory)')
    .option('--require <expression>', 'what a host must satisfy; may be repeated', collect)
    .option('--rank <expression>', 'a number by which hosts are ranked, the highest first')
    .option('--benchmark <name>', 'the application benchmark that stands for this job', readName)
    .option('--label <key=value>', 'a label to search by; may be repeated', readLabel)
    .option('--env <name=value>', "a variable of the job's environment; may be repeated", readVariable)
    .option('--set <knob=value>', 'the value that a knob starts with; may be repeated', readBound)
    .option('--auto', 'apply the advice by itself, keep what helps and undo the rest')
    .option('--tunable', TUNABLE)
    .option('--tool <command>', 'start this beside the paused job; {pid} is its pid; may be repeated', readTool)
    .option(
      '--send <path>',
      'a file or folder to take along; the job then runs in a scratch folder; may be repeated',
      collect,
    )
    .option('--fetch <path>', 'a file or folder to bring back into this directory; may be repeated', collect)
    .option('--on <place>', `where to run it: ${OWN_LAUNCHERS.join(', ')}, a peer, or any`, readPlace, 'pool')
    .option('--nodes <count>', 'under Slurm: the nodes that it needs', readCount)
    .option(
      '--tasks <count>',
      'under Slurm: the tasks, each with --cores; srun starts them unless the command does',
      readCount,
    )
    .option('--partition <name>', "under Slurm: the partition (default: by the job's requirements and rank)")
    .option('--time <limit>', 'under Slurm: the time limit, such as 1:30:00 or 90m')
    .option('--account <name>', 'under Slurm: the account to charge')
    .option('--qos <name>', 'under Slurm: the quality of service')
    .option('--constraint <features>', "under Slurm: the node's features, such as 'a100&ib'")
    .option('--reservation <name>', 'under Slurm: the reservation to run in')
    .option('--gres <list>', 'under Slurm: the devices to reserve, such as gpu:1')
    .option('--dry-run', 'show where it would go, and queue nothing')
    .option('--json', 'print the submission and its match')
    .passThroughOptions()
    .addHelpText(
      'after',
      examples(
        'scansion submit --cores 4 --memory 8G -- ./solve input.dat',
        'scansion submit --on slurm --time 2h -- ./solve input.dat',
        'scansion submit --on condor --send input.dat --fetch out -- ./solve input.dat',
        `scansion submit --gpus 1 --rank bench.memory --dry-run -- ./train`,
      ),
    )
    .action(async (argv, options) => (await import('./commands/submit.ts')).submit(argv, options));

  program
    .command('hosts')
    .description('list the hosts of the pool, the batch systems and the peers, with their load and room')
    .option('--json', 'print an array of hosts')
    .action(async (options) => (await import('./commands/hosts.ts')).listHosts(options));

  program
    .command('drain')
    .description('send a host no new jobs; those that it has run on')
    .argument('<host>', "the host's name", readName)
    .option('--undo', 'let it take jobs again')
    .option('--forget', 'remove a host whose agent has gone; its jobs become lost')
    .action(async (host, options) => (await import('./commands/hosts.ts')).drain(host, options));

  program
    .command('needs')
    .description('show what earlier runs say that a job needs')
    .argument('<job>', JOB, readName)
    .option('--json', 'print the model')
    .action(async (job, options) => (await import('./commands/needs.ts')).needs(job, options));

  program
    .command('try-slurm')
    .summary('bring up a throw-away Slurm of two nodes')
    .description(
      'Bring up a Slurm of two nodes on loopback, with a server of its own, until Ctrl-C or until the command ends. ' +
        'Then all of it is removed. It needs no root.',
    )
    .usage('[options] [-- COMMAND [ARG...]]')
    .argument('[command...]', 'a program to run with the cluster in its environment')
    .option('--cores <count>', "the cores of each node (default: the machine's)", readCount)
    .passThroughOptions()
    .addHelpText(
      'after',
      examples('scansion try-slurm -- bash', 'scansion try-slurm -- srun -N 2 scansion run -- sleep 9'),
    )
    .action(async (argv, options) => (await import('./commands/try-slurm.ts')).trySlurm(argv, options));

  addPeerCommands(program);
  addBenchmarkCommands(program.command('benchmark').description("register, repeat and list the hosts' benchmarks"));
}

function addBenchmarkCommands(benchmark: Command): void {
  const load = () => import('./commands/benchmark.ts');
  benchmark
    .command('add')
    .description('register a short real run, which each host times when it is idle')
    .usage('NAME [options] -- COMMAND [ARG...]')
    .argument('<name>', 'jobs of this name, or with --benchmark NAME, are ranked by it')
    .argument('[command...]', 'the program and its arguments; no shell reads them')
    .option('--directory <path>', "where to run it on each host (default: the agent's home)")
    .action(async (name, argv, options) => (await load()).addBenchmark(name, argv, options));
  benchmark
    .command('run')
    .description('repeat benchmarks, on each host once it is idle')
    .argument('[name]', 'an application benchmark, or "micro" (default: all)')
    .option('--host <name>', 'only on this host', readName)
    .option(
      '--on <launcher>',
      'pool; or slurm or condor, for a job on each of its hosts',
      readChoice(OWN_LAUNCHERS),
      'pool',
    )
    .option('--partition <name>', "under Slurm: only on this partition's nodes", readName)
    .option('--cores <count>', 'under a batch system: the cores of each job (default: 1)', readCount)
    .action(async (name, options) => (await load()).runBenchmark(name, options));
  benchmark
    .command('list')
    .description("list the benchmarks and each host's scores")
    .option('--json', 'print them as JSON')
    .action(async (options) => (await load()).listBenchmarks(options));
  benchmark
    .command('remove')
    .description('remove an application benchmark')
    .argument('<name>', "the benchmark's name")
    .action(async (name) => (await load()).removeBenchmark(name));
}
