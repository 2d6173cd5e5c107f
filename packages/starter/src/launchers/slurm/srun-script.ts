// The `srun` that a job finds first on its PATH. It puts a starter before each task's command, and runs the real one.
// Whatever it does not fully understand goes to the real one unchanged.
import { EXACT_EXEC } from './exact-exec.ts';

/** A script that launches more than this pays nothing for the rest, and the server holds no more starters for it. */
const MOST_STEPS = 64;

/**
 * From srun(1) of Slurm 24.11. Left out are those after which the next word is not simply a command to run, such as
 * `--multi-prog`.
 */
const ALONE = [
  'compress contiguous disable-status exact exclusive external-launcher hold immediate kill-on-bad-exit label nice',
  'no-kill oom-kill-step overcommit overlap oversubscribe preserve-env propagate quiet quit-on-interrupt reboot',
  'resv-ports spread-job stepmgr unbuffered use-min-nodes verbose whole x11',
];
const WITH_VALUE = [
  'account acctg-freq begin chdir comment constraint core-spec cores-per-socket cpu-bind cpu_bind cpu-freq',
  'cpus-per-gpu cpus-per-task deadline dependency distribution epilog error exclude export extra extra-node-info',
  'gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input job-name licenses mem',
  'mem-bind mem-per-cpu mem-per-gpu mincpus mpi msg-timeout network nodefile nodelist nodes ntasks ntasks-per-core',
  'ntasks-per-gpu ntasks-per-node ntasks-per-socket open-mode output partition prefer profile prolog qos relative',
  'reservation signal slurmd-debug sockets-per-node switches task-epilog task-prolog threads threads-per-core time',
  'time-min tmp treewidth tres-bind tres-per-task wait wckey',
];
/** With these there is no step. Open MPI 5 asks for the version before it launches. */
const LAUNCH_NOTHING = '-h|-V|--help|--usage|--version|--test-only';
const LETTERS = { alone: 'EHlOQsuvX', optional: 'IkK', withValue: 'ABcCDeGiJmNnopqrtWwx' };

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
const choice = (lines: string[]) => lines.flatMap((line) => line.split(' ').map((name) => `--${name}`)).join('|');

/**
 * Runs on each node, with four words before the task's command. The first is the job's name, which srun replaces in
 * the environment when it is given one for the step. Then come the invitation, Node and our command, any of which a
 * node may lack.
 */
const ON_NODE = `${EXACT_EXEC}
[[ $1 ]] && SCANSION_restore+=("SLURM_JOB_NAME=$1")
shift
type -P -- "$4" >/dev/null || [[ ! -x $4 ]] || set -- "\${@:1:3}" "./$4" "\${@:5}"
[[ -r $1 && -x $2 && -r $3 ]] || scansion_exec "\${@:4}"
export SCANSION_INVITATION="$1"
scansion_exec "$2" "$3" run --quiet -- "\${@:4}"`.replaceAll('\n', '; ');

/** `starter` is the invitation, Node and our command. A step that gets no starter leaves the file `unmeasured`. */
export function srunScript(directory: string, starter: string[]): string {
  const here = quote(directory);
  return `#!/bin/bash -p
${EXACT_EXEC}
SCANSION_here=${here}
PATH=:$PATH:; PATH=\${PATH//:"$SCANSION_here":/:}; PATH=\${PATH:1:-1}
[[ " \${SCANSION_restore[*]} " == *" _=$0 "* ]] && SCANSION_restore+=("_=$(type -P srun)")
SCANSION_words=("$@") SCANSION_job_name=$SLURM_JOB_NAME
unchanged() { true 2>/dev/null >${here}/unmeasured; scansion_exec srun "\${SCANSION_words[@]}"; }
for SCANSION_word; do [[ $SCANSION_word == : ]] && unchanged; done
while [[ $1 == -* ]]; do
  [[ $1 == -J* || $1 == --job-* ]] && SCANSION_job_name=
  case $1 in
    ${LAUNCH_NOTHING}) scansion_exec srun "\${SCANSION_words[@]}" ;;
    --bcast*|--container*|--jobid*|--pty*) unchanged ;;
    --*=*|${choice(ALONE)}) shift ;;
    ${choice(WITH_VALUE)}|-[${LETTERS.withValue}]) shift 2 || unchanged ;;
    -[${LETTERS.withValue}]?*|-[${LETTERS.optional}]*) shift ;;
    --) shift; break ;;
    *) [[ $1 =~ ^-[${LETTERS.alone}]+$ ]] || unchanged; shift ;;
  esac
done
[[ $# -gt 0 && \${1##*/} != scansion* ]] || unchanged
set -C
for SCANSION_step in {1..${MOST_STEPS}}; do
  true 2>/dev/null >${here}/step-$SCANSION_step || continue
  scansion_exec srun "--job-name=\${1##*/}" "\${SCANSION_words[@]:0:\${#SCANSION_words[@]}-$#}" \\
    /bin/bash --norc -pc ${quote(ON_NODE)} scansion "$SCANSION_job_name" ${starter.map(quote).join(' ')} "$@"
done
unchanged
`;
}
