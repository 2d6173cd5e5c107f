// What `run` ends with in a terminal. It asks the server nothing, so it cannot delay the exit.

import { locateServer } from '@scansion/client/endpoint';
import { columns, printError } from '@scansion/client/terminal';
import {
  describeGpuAccount,
  format,
  formatCount,
  formatCpuTime,
  formatHosts,
  formatNumber,
  isWork,
  type JobIdentity,
  launchesSteps,
  MATTERING_SHARE,
  markCpuBound,
  NOTABLY_UNKNOWN,
  slurmUseOf,
} from '@scansion/protocol';
import type { Account, Ending } from '@scansion/starter';
import { describeAccount, describeSteps } from './account-text.ts';
import { describeAllocation } from './allocation-text.ts';
import { commandToTry, describeFix } from './fix-text.ts';
import { linkFor, STDERR } from './links.ts';

/** CPU time is counted in steps of 10 ms, so over less time than this its share is mostly rounding. */
const LEAST_SECONDS = 0.2;

function describeTime({ wallSeconds, totals }: Account): string {
  const used = [
    totals && `${formatCpuTime(totals)} of CPU`,
    totals?.peakMemoryBytes && `${format(totals.peakMemoryBytes, 'bytes')} at its peak`,
  ].filter(Boolean);
  return format(wallSeconds, 'seconds') + (used.length > 0 ? `, with ${used.join(' and ')}` : '');
}

function describeEfficiency({ wallSeconds, totals, usableCores, conclusion }: Account): string | undefined {
  // Ranks spin while they wait, so their CPU time says nothing.
  if (conclusion?.efficiency) {
    const { parallelEfficiency, loadBalance } = conclusion.efficiency;
    return `${format(parallelEfficiency, 'share')} of the ranks' time was outside MPI; load balance ${loadBalance.toFixed(2)}`;
  }
  if (!totals || !usableCores || wallSeconds < LEAST_SECONDS) return undefined;
  const cores = Math.min(usableCores, totals.cpuSeconds / wallSeconds);
  const share = markCpuBound(totals, format(cores / usableCores, 'share'));
  return `${share}: it kept ${markCpuBound(totals, formatNumber(cores))} of ${formatCount(usableCores, 'core')} busy`;
}

function describeSaving({ wallSeconds, conclusion }: Account): string | undefined {
  const { id, lostSeconds = 0 } = conclusion?.finding ?? {};
  if (isWork(id) || lostSeconds < MATTERING_SHARE * wallSeconds || conclusion?.helped.length) return undefined;
  return `it could have ended up to ${format(lostSeconds, 'seconds')} sooner`;
}

/** With no word from the server, a starter that is the whole job can still say what it needed. */
function ownSlurmUse({ slurm: share, host, task }: JobIdentity, { account, code, demand, outOfMemory }: Ending) {
  const { wallSeconds, totals, programs, ranks } = account;
  if (!share || task || !totals) return null;
  const part = { host, share, joinedStep: null, programs, ranks, demand, ...totals };
  return slurmUseOf([part], { wallSeconds, exitCode: code, outOfMemory });
}

export function printClosingLines(identity: JobIdentity, ending: Ending): void {
  const { job, name, task } = identity;
  const { record } = ending;
  const { conclusion } = ending.account;
  // Of several tasks, the last to end speaks for all. With no server, the first speaks for itself.
  if (task && !conclusion && (record === 'delivered' || task.index > 0)) return;
  const { whole } = conclusion ?? {};
  const code = whole?.exitCode ?? ending.code;
  const account = whole
    ? { ...ending.account, ...whole, wallSeconds: whole.totals.wallSeconds, usableCores: undefined }
    : ending.account;
  const lacksSteps = identity.slurm && !whole && launchesSteps(account.programs);
  const slurm = lacksSteps ? null : (conclusion?.slurm ?? ownSlurmUse(identity, ending));
  const endpoint = record === 'delivered' ? locateServer() : undefined;
  const helped = conclusion?.helped
    .slice(-3)
    .map(({ knob, from, to, measuredGain }) => `${knob} ${from} → ${to} (${format(measuredGain, 'gain')})`);
  const fix = conclusion?.helped.length ? undefined : conclusion?.finding?.fix;
  const facts = {
    Hosts: whole && whole.hosts.length > 1 ? formatHosts(whole.hosts) : undefined,
    Time: describeTime(account),
    Steps: lacksSteps && 'What it launched with srun is not in these figures.',
    Efficiency: !lacksSteps && describeEfficiency(account),
    Cores: conclusion?.account && describeAccount(conclusion.account),
    GPUs: conclusion?.gpu && describeGpuAccount(conclusion.gpu),
    Longest: describeSteps(conclusion?.steps ?? []),
    Finding: conclusion && (conclusion.finding?.summary ?? 'None.'),
    Loss: describeSaving(account),
    Unknown: (conclusion?.account?.shares.unknown ?? 0) >= NOTABLY_UNKNOWN && conclusion?.unavailable?.join(' '),
    Fix: fix && describeFix(fix, conclusion?.reruns),
    'Try it': fix && !whole && commandToTry(job, fix),
    Advice: conclusion?.advice,
    Helped: helped?.join(', '),
    Allocation: slurm && describeAllocation(slurm),
    'Next time': slurm?.next && [slurm.next.flags, slurm.next.note].filter(Boolean).join('  '),
    Details: endpoint && linkFor(STDERR, endpoint, `/jobs/${job}`),
  };
  const rows = Object.entries(facts).flatMap(([label, text]) => (text ? [[`  ${label}`, text]] : []));
  // The job's last line, or the terminal's ^C, may have no end.
  const who = task && !whole ? `task 0 of ${name}` : name;
  printError('', `scansion: ${who} ${code === 0 ? 'succeeded' : `ended with status ${code}`}`, ...columns(rows));
}
