// What `run` ends with in a terminal. It asks the server nothing, so it cannot delay the exit.
import { format, formatCount, formatNumber, type JobIdentity } from '@scansion/protocol';
import type { Account, RecordState } from '@scansion/starter';
import { locateServer } from './endpoint.ts';
import { columns, printError } from './terminal.ts';
import { linkToJob } from './watching.ts';

/** CPU time is counted in steps of 10 ms, so over less time than this its share is mostly rounding. */
const LEAST_SECONDS = 0.2;

function describeTime({ wallSeconds, totals }: Account): string {
  const used = [
    totals && `${format(totals.cpuSeconds, 'seconds')} of CPU`,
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
  return `${format(cores / usableCores, 'share')}: it kept ${formatNumber(cores)} of ${formatCount(usableCores, 'core')} busy`;
}

export function printClosingLines(
  { job, name }: JobIdentity,
  ending: { code: number; record: RecordState; account: Account },
): void {
  const { code, record, account } = ending;
  const { conclusion } = account;
  const endpoint = record === 'delivered' ? locateServer() : undefined;
  const helped = conclusion?.helped
    .slice(-3)
    .map(({ knob, from, to, measuredGain }) => `${knob} ${from} → ${to} (${format(measuredGain, 'gain')})`);
  const facts = {
    Time: describeTime(account),
    Efficiency: describeEfficiency(account),
    Finding: conclusion && (conclusion.finding?.summary ?? 'None.'),
    Advice: conclusion?.advice,
    Helped: helped?.join(', '),
    Details: endpoint && linkToJob(endpoint, job),
  };
  const rows = Object.entries(facts).flatMap(([label, text]) => (text ? [[`  ${label}`, text]] : []));
  // The job's last line, or the terminal's ^C, may have no end.
  printError('', `scansion: ${name} ${code === 0 ? 'succeeded' : `ended with status ${code}`}`, ...columns(rows));
}
