// The commands that run a job again, to measure a change.
import { OWN_LAUNCHERS } from '@scansion/protocol';
import type { Command } from 'commander';
import { collect, readCount, readLabel, readName, readPlace } from './arguments.ts';
import { examples, JOB } from './help.ts';
import { readVaried } from './sweep/settings.ts';

export function addExperimentCommands(program: Command): void {
  program
    .command('rerun')
    .summary('run a job again, with its fix, and measure the gain')
    .description(
      "Run a job's command again here, in its directory, and compare the two runs. This repeats all that the job does.",
    )
    .argument('<job>', JOB, readName)
    .option('--fix', "apply the top finding's fix")
    .option('--json', "print the result, and send the job's output to standard error")
    .addHelpText('after', examples('scansion rerun solver --fix'))
    .action(async (job, options) => (await import('./commands/rerun.ts')).rerun(job, options));

  program
    .command('sweep')
    .summary('run a command at each of several settings, and find the best')
    .description(
      'Run a command at every combination of the values, in shuffled rounds. {NAME} in an argument is replaced; a NAME that stands in none is set in the environment.',
    )
    .usage('[options] --vary NAME=A,B,C -- COMMAND [ARG...]')
    .argument('[command...]', 'the program and its arguments; no shell reads them')
    .option('--vary <name=values>', 'values with commas between, or a range such as 1..16; may be repeated', readVaried)
    .option('--name <name>', "the runs' name (default: the program's)", readName)
    .option('--label <key=value>', 'a label to search by; may be repeated', readLabel)
    .option('--repeat <count>', 'the runs of each setting', readCount, 3)
    .option('--warmup <count>', 'untimed runs of the first setting, before a sweep here', readCount)
    .option('--prepare <line>', 'a line of shell to run here before each run, untimed')
    .option('--on <place>', `where to run: here, ${OWN_LAUNCHERS.join(', ')}, a peer, or any`, readPlace, 'here')
    .option('--cores <count>', 'with --on: the cores to ask for', readCount)
    .option('--gpus <count>', 'with --on: the GPUs to ask for', readCount)
    .option('--send <path>', 'with --on: a file or folder to take along; may be repeated', collect)
    .option('--nodes <count>', 'under Slurm: the nodes to ask for', readCount)
    .option('--tasks <count>', 'under Slurm: the tasks to ask for, or a {NAME}')
    .option('--json', "print the result, and send the runs' output to standard error")
    .passThroughOptions()
    .addHelpText(
      'after',
      examples(
        'scansion sweep --vary ranks=1,2,4 --vary OMP_NUM_THREADS=1,2 -- mpirun -np {ranks} lmp -in in.melt',
        "scansion sweep --vary n=1..8 --prepare 'make clean' -- make -j{n}",
      ),
    )
    .action(async (command, options) => (await import('./commands/sweep.ts')).sweep(command, options));
}
