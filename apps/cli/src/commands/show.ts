import {
  type Action,
  type Attempt,
  format,
  formatCommand,
  formatHosts,
  formatKnobRange,
  isActive,
  type Job,
  stillHolds,
} from '@scansion/protocol';
import { describeSlurm } from '../allocation-text.ts';
import { getJob } from '../api.ts';
import { describeMatch } from '../match-text.ts';
import { describeSlurmRun } from '../slurm-text.ts';
import { columns, print, printJson } from '../terminal.ts';
import { describeState } from './jobs.ts';

export function describeAction({ knob, from, to, predictedGain, measuredGain, interval, verdict, note }: Action) {
  const range = interval ? ` (${interval.map((gain) => format(gain, 'gain')).join(' to ')})` : '';
  const facts = [
    predictedGain !== null && `predicted ${format(predictedGain, 'gain')}`,
    measuredGain !== null && `measured ${format(measuredGain, 'gain')}${range}`,
    verdict,
  ];
  return `${knob} ${from} → ${to}: ${facts.filter(Boolean).join(', ')}.${note ? ` ${note}` : ''}`;
}

function describeOffer({ id, recommendation, advice }: Job): string[] {
  if (!recommendation) return advice ? [advice] : [];
  const { knob, to, predictedGain, warning } = recommendation;
  const gain = predictedGain === null ? '' : ` for a predicted ${format(predictedGain, 'gain')}`;
  return [`Try this${gain}:  scansion tune ${id} ${knob}=${to} --wait`, ...(warning ? [warning] : [])];
}

function describeAttempt({ host, allocation, enforced, diedOfMemory }: Attempt, isPools: boolean): string[] {
  const held = (isEnforced: boolean) => (!isPools ? 'allocated' : isEnforced ? 'enforced' : 'not enforced');
  const cores = `${format(allocation.cores, 'cores')} (${held(enforced.cores)})`;
  const memory = `${format(allocation.memoryBytes || null, 'bytes')} (${held(enforced.memory)})`;
  return [host, cores, memory, diedOfMemory ? 'died of memory' : ''];
}

function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', title, ...lines.map((line) => `  ${line}`)];
}

export async function show(name: string, options: { json?: boolean }): Promise<void> {
  const job = await getJob(name);
  if (options.json) return printJson(job);
  const seconds = (value: number) => format(value, 'seconds');
  const hosts = formatHosts(job.hosts) || job.host;
  const tasks = job.tasks.length > 1 ? `, in ${job.tasks.length} tasks` : '';
  const facts = columns([
    ['Job', `${job.name} (${job.id}), by ${job.user}${hosts && ` on ${hosts}`}${tasks}`],
    ['Command', formatCommand(job.command)],
    ['State', describeState(job) + (isActive(job) && !job.connected ? ', out of touch' : '')],
    ['Pattern', job.pattern + (job.patternProgram ? ` (${job.patternProgram})` : '')],
    ['Time', `${seconds(job.totals.wallSeconds)}, with ${seconds(job.totals.cpuSeconds)} of CPU`],
    ['Peak memory', format(job.totals.peakMemoryBytes, 'bytes')],
  ]);
  const knobs = job.knobs.map((knob) => {
    const { name, value, requested } = knob;
    return `${name} = ${value}${requested === value ? '' : `, on its way to ${requested}`} (${formatKnobRange(knob)})`;
  });
  const findings = job.findings.map((each) => [each.id, stillHolds(each) ? 'now' : 'earlier', each.summary]);
  const actions = job.actions.map((each) => [`at ${seconds(each.atSeconds)}`, each.who, describeAction(each)]);
  const programs = job.programs.slice(0, 5).map((each) => [each.program, seconds(each.cpuSeconds)]);
  const attempts = job.submission?.attempts.map((attempt) => describeAttempt(attempt, !job.match?.slurm)) ?? [];
  print(
    job.headline.text,
    ...describeOffer(job),
    '',
    ...facts,
    ...section(
      'Match',
      job.match ? [...(job.match.chosen ? [job.match.summary] : []), ...describeMatch(job.match)] : [],
    ),
    ...section('Submitted to Slurm', job.match?.slurm ? describeSlurmRun(job.match.slurm) : []),
    ...section('Attempts', job.match?.slurm && attempts.length < 2 ? [] : columns(attempts)),
    ...section('Slurm allocation', job.slurm ? describeSlurm(job.slurm) : []),
    ...section('Knobs', knobs),
    ...section('Findings', columns(findings)),
    ...section('Actions', columns(actions)),
    ...section('CPU by program (estimated for brief processes)', columns(programs)),
    ...section('Not measured', job.unavailable),
  );
}
