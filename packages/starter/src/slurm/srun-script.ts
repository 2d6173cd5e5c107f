// The `srun` that a job finds first on its PATH. It puts a starter before each task's command, and runs the real one.
// Whatever it does not fully understand goes to the real one unchanged.

/** A script that launches more than this pays nothing for the rest, and the server holds no more starters for it. */
const MOST_STEPS = 64;

/** From srun(1). Left out are those after which the next word is not simply a command to run, such as `--multi-prog`. */
const ALONE = [
  'contiguous disable-status exact exclusive hold immediate kill-on-bad-exit label no-kill overcommit overlap',
  'oversubscribe preserve-env propagate quiet quit-on-interrupt spread-job unbuffered use-min-nodes verbose whole',
];
const WITH_VALUE = [
  'account chdir comment constraint cores-per-socket cpu-bind cpu_bind cpu-freq cpus-per-gpu cpus-per-task',
  'distribution error exclude export gpu-bind gpus gpus-per-node gpus-per-task gres hint input job-name mem mem-bind',
  'mem-per-cpu mem-per-gpu mpi nodelist nodes ntasks ntasks-per-core ntasks-per-node ntasks-per-socket open-mode',
  'output partition qos relative reservation signal sockets-per-node threads-per-core time wait',
];
const LETTERS = { alone: 'EHlOQsuvX', optional: 'IkK', withValue: 'ABcCDeGiJmNnopqrtWwx' };

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
const choice = (lines: string[]) => lines.flatMap((line) => line.split(' ').map((name) => `--${name}`)).join('|');

/** Runs on each node, with the invitation, Node and our command before the task's. A node may lack any of the three. */
const ON_NODE = `invitation=$1 node=$2 command=$3; shift 3
type -P -- "$1" >/dev/null || [[ ! -x $1 ]] || set -- "./$1" "\${@:2}"
[[ -r $invitation && -x $node && -r $command ]] || exec "$@"
SCANSION_INVITATION=$invitation exec "$node" "$command" run --quiet -- "$@"`.replaceAll('\n', '; ');

/** `starter` is the invitation, Node and our command. A step that gets no starter leaves the file `unmeasured`. */
export function srunScript(directory: string, starter: string[]): string {
  return `#!/bin/bash -p
here=${quote(directory)}
PATH=:$PATH:; PATH=\${PATH//:"$here":/:}; PATH=\${PATH:1:-1}
words=("$@")
unchanged() { : 2>/dev/null >"$here/unmeasured"; exec srun "\${words[@]}"; }
for word; do [[ $word == : ]] && unchanged; done
while [[ $1 == -* ]]; do
  case $1 in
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
for ((step = 0; step < ${MOST_STEPS}; step++)); do
  : 2>/dev/null >"$here/step-$step" || continue
  exec srun "--job-name=\${1##*/}" "\${words[@]:0:\${#words[@]}-$#}" \\
    /bin/bash --norc -pc ${quote(ON_NODE)} scansion ${starter.map(quote).join(' ')} "$@"
done
unchanged
`;
}
