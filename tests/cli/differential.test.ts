// Real programs, run bare and under `run` by the same caller, must see and do the same.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { servedPlace } from '../support/vitest.ts';

const place = servedPlace();

/** Prints what a process inherits, before any runtime has changed it. */
const INHERITANCE_C = `#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
int main(int argc, char **argv, char **envp) {
  char text[4096];
  while (*argv) printf("argument %s\\n", *argv++);
  while (*envp) printf("%s\\n", *envp++);
  for (int fd = 0; fd < 1024; fd++) {
    struct stat file;
    if (fstat(fd, &file) == 0)
      printf("descriptor %d: kind %o, flags %o %d, at %ld\\n", fd, file.st_mode & S_IFMT, fcntl(fd, F_GETFL),
             fcntl(fd, F_GETFD), (long)lseek(fd, 0, SEEK_CUR));
  }
  struct rlimit limit;
  for (int kind = 0; getrlimit(kind, &limit) == 0; kind++) printf("limit %d: %lu %lu\\n", kind, limit.rlim_cur, limit.rlim_max);
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, 0, &blocked);
  for (int number = 1; number <= SIGRTMAX; number++) {
    struct sigaction action;
    if (sigaction(number, 0, &action) == 0 && action.sa_handler == SIG_IGN) printf("ignores %d\\n", number);
    if (sigismember(&blocked, number) == 1) printf("blocks %d\\n", number);
  }
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) if (CPU_ISSET(cpu, &cpus)) printf("cpu %d\\n", cpu);
  int adopts;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts);
  printf("umask %o, nice %d, policy %d, personality %x, adopts %d, slack %d, group %d, session %d, in %s\\n", umask(0),
         getpriority(PRIO_PROCESS, 0), sched_getscheduler(0), personality(-1), adopts, prctl(PR_GET_TIMERSLACK),
         getpgrp(), getsid(0), getcwd(text, sizeof text));
}`;

/** A shell sets `_` to the program that it starts, which is all that it may change. */
const withoutOurs = ({ stdout, ...rest }) => ({ ...rest, stdout: stdout.replace(/^(SCANSION_\w+|_)=.*\n/gm, '') });

/** Runs the script with `$W` empty, then with `$W` as the wrapper. */
async function runBoth(script) {
  const env = { PYTHONPATH: undefined, NODE_OPTIONS: undefined, LC_ALL: 'C' };
  const run = async (W) => withoutOurs(await place.bash(`unset W; W='${W}'; ${script}`, { env }).done);
  return [await run(''), await run(`${place.command} run --quiet --`)];
}

describe.concurrent('what a program inherits', () => {
  let isBuilt = false;
  test.for([
    ['a plain caller', `$W ./inheritance 'a b' '' --quiet`, 'argument a b'],
    [
      'odd variables',
      `f() { :; }; export -f f; env 'a.b=c d' EMPTY= IFS=x OPTIND=7 PS1=p PWD=/x $'LINES=1\\n2' $W ./inheritance`,
      'a.b=c d',
    ],
    ['a bare environment', `env -i PATH="$PATH" SCANSION_HOME="$SCANSION_HOME" $W ./inheritance`, 'PATH='],
    [
      'files and pipes',
      `exec 3<inheritance.c 4<&3 9>>/dev/null 77< <(:); read -r <&3; : | $W ./inheritance`,
      'descriptor 77',
    ],
    ['limits', 'ulimit -S -n 333 -s 4096 -c 1 -t 900 -f 99999; $W ./inheritance; true', 'limit 7: 333'],
    [
      'umask, folder, affinity and priority',
      'umask 027; cd home; taskset -c 0 nice -n 3 chrt -b 0 $W ../inheritance',
      'umask 27',
    ],
    ['nohup', 'nohup $W ./inheritance', 'ignores 1\n'],
    ['ignored signals', `trap '' PIPE TERM USR1 XFSZ; $W ./inheritance; true`, 'ignores 13\n'],
    ['a script in the background', `sh -c '$0 ./inheritance; true' "$W" & wait`, 'ignores 2\nignores 3\n'],
    [
      'a parent that ignores signals for itself',
      `python3 -c 'import subprocess, sys; subprocess.run(sys.argv[1:])' $W ./inheritance`,
      'umask',
    ],
  ])('%s', async ([, script, sign], context) => {
    need(context, 'cc', 'gcc');
    need(context, 'python3');
    if (!isBuilt) {
      writeFileSync(place.path('inheritance.c'), INHERITANCE_C);
      execFileSync('cc', ['inheritance.c', '-o', 'inheritance'], { cwd: place.directory });
      isBuilt = true;
    }
    const [bare, watched] = await runBoth(script);
    context.expect(bare.stdout).toContain(sign);
    context.expect(watched).toEqual(bare);
  });
});

describe.concurrent('what a program does', () => {
  const NODE = `const { Worker } = require('worker_threads'), fs = require('fs');
    console.log(process.execArgv.length, process.env.NODE_OPTIONS, fs.readdirSync('/proc/self/fd').join(), fs.readdirSync('/proc/self/task').length);
    console.log(new Worker('', { eval: true }).threadId, process.listenerCount('exit'));
    process.stdout.write(require('child_process').execSync('env')); process.exitCode = 4`;
  const PYTHON = `import multiprocessing, os, signal, sys
print(sum(multiprocessing.Pool(2).map(abs, range(-99, 0))), sys.flags, signal.getsignal(signal.SIGINT), os.listdir('/proc/self/fd'))
print(*(f'{name}={value}' for name, value in os.environ.items() if name != 'PYTHONPATH'), sep='\\n')
raise KeyError('the end')`;
  test.for([
    ['node', '$W node -e "$1"', NODE, 4],
    [
      'npm',
      `mkdir -p npm; cd npm; echo "$1" >package.json; $W npm run -s show`,
      '{"scripts":{"show":"env | grep ^NODE_; exit 5"}}',
      5,
    ],
    ['python3', '$W python3 -c "$1"', PYTHON, 1],
    [
      'perl',
      '$W perl -e "$1"',
      'print "$_=$ENV{$_}\\n" for sort keys %ENV; fork or exit 3; 1 while wait > 0; $! = $? = 0; die',
      255,
    ],
    [
      'make',
      'echo "$1" >differ.mk; $W make -s -j3 -f differ.mk',
      'LIB ?= $(or $(PYTHONPATH),lib)\na: b\n\t@echo $(LIB) $(MAKEFLAGS); exit 7\nb:\n\t@env',
      2,
    ],
    ['xargs', 'set -o pipefail; seq 40 | $W xargs -P4 -n3 sh -c "$1" sh | sort -n', 'echo "$@"; [ "$1" != 7 ]', 123],
    ['gzip', `$W bash -o pipefail -c "$1"`, 'seq 300000 | gzip -n | gzip -d | sort -r | head -3', 141],
    [
      'cc',
      `$W sh -c "$1"`,
      `cc -O1 -S -o - -x c - <${join(ROOT, 'packages/mpi-probe/test/foreign-program.c')} | cksum; echo 'int x = ;' | cc -x c -`,
      1,
    ],
    ['awk', `seq 5 | $W awk "$1"`, '{ sum += $1 } END { print sum; exit system("kill -PIPE $$") > 0 }', 1],
  ])('%s', async ([program, script, text, code], context) => {
    need(context, program);
    writeFileSync(place.path(`${program}.text`), text);
    const [bare, watched] = await runBoth(`set -- "$(cat ${program}.text)"; ${script}`);
    context.expect(bare).toMatchObject({ code, stdout: expect.stringMatching(/./) });
    context.expect(watched).toEqual(bare);
  });
});
