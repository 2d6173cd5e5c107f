import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { emptyPlace } from '../support/vitest.ts';

const SOFT_LIMITS = 'ulimit -S -t 600 -f 900000 -v 30000000 -d 20000000 -s 2048 -u 9000';

function describeProcess(pid: number | string): string {
  const script = `grep -E 'cpu time|file size|address|data|stack|processes' /proc/$0/limits | grep -v core
    grep Cpus_allowed_list /proc/$0/status; chrt -p $0 | cut -d: -f2; ionice -p $0; cat /proc/$0/oom_score_adj`;
  return execFileSync('sh', ['-c', script, String(pid)], { encoding: 'utf8' });
}

test("a server that a job starts is freed of the job's limits, which the job keeps", async (context) => {
  need(context, 'chrt', 'util-linux');
  const place = emptyPlace(context);
  const [cpu] = readFileSync('/proc/self/status', 'utf8').match(/(?<=Cpus_allowed_list:\s)\d+/);
  const held = `${SOFT_LIMITS}; umask 0; echo 900 >/proc/$$/oom_score_adj; exec taskset -c ${cpu} chrt -b 0 ionice -c2 -n7`;
  const env = { NODE_OPTIONS: '--max-old-space-size=100' };
  const job = place.bash(`${held} $S run -- sh -c 'echo $$; read _'`, { env });
  await job.says('\n');
  const { pid } = JSON.parse(place.read('home/server.json'));
  const [ofJob, ofServer] = [describeProcess(job.stdout.trim()), describeProcess(pid)];
  job.child.stdin.end('\n');
  await job.done;

  expect(ofJob).toMatch(/cpu time +600 .*stack size +2097152 .*SCHED_BATCH.*prio 7\n900/s);
  for (const [, soft, hard] of ofServer.matchAll(/^Max (?!stack).{21} (\w+) +(\w+)/gm)) expect(soft).toBe(hard);
  expect(ofServer).toMatch(/cpu time +unlimited .*stack size +8388608 .*SCHED_OTHER.*none.*\n(?!900)/s);
  const widest = execFileSync('taskset', ['-c', '0-1023', 'grep', 'Cpus_allowed_list', '/proc/self/status']);
  expect(ofServer).toContain(String(widest));
  expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain('NODE_OPTIONS');
});
