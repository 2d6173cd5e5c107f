import { stripVTControlCharacters } from 'node:util';
import { call, getJob } from '@scansion/client/api';
import { columns, print, printJson } from '@scansion/client/terminal';
import {
  type Action,
  type Attempt,
  describeGpuAccount,
  describeShortFetch,
  format,
  formatCommand,
  formatCpuTime,
  formatHosts,
  formatKnobRange,
  formatTaskCount,
  isActive,
  type Job,
  markCpuBound,
  stillHolds,
  topFixOf,
} from '@scansion/protocol';
import { describeAccount } from '../account-text.ts';
import { describeSlurm } from '../allocation-text.ts';
import { commandToTry, describeFix, describeRerun } from '../fix-text.ts';
import { describeBatchRun, describeMatch } from '../match-text.ts';
import { describeSweep } from '../sweep/table.ts';
import { describeState } from './jobs.ts';
import { findSweep, SWEEP_ID } from './sweep.ts';

const LAST_OUTPUT = { lines: 10, width: 300 };

export function describeAction({ knob, from, to, predictedGain, measuredGain, interval, verdict, note }: Action) {
  const range = interval ? ` (${interval.map((gain) => format(gain, 'gain')).join(' to ')})` : '';
  const facts = [
    predictedGain !== null && `predicted ${format(predictedGain, 'gain')}`,
    measuredGain !== null && `measured ${format(measuredGain, 'gain')}${range}`,
    verdict,
  ];
  return `${knob} ${from} → ${to}: ${facts.filter(Boolean).join(', ')}.${note ? ` ${note}` : ''}`;
}

function describeOffer(job: Job): string[] {
  const { id, recommendation, advice, reruns } = job;
  const fix = topFixOf(job);
  const command = fix && !isActive(job) && commandToTry(id, fix);
  if (!recommendation)
    return [fix && `Fix: ${describeFix(fix, reruns)}`, command && `Try it:  ${command}`, advice].flatMap(
      (line) => line || [],
    );
  const { knob, to, predictedGain, warning } = recommendation;
  const gain = predictedGain === null ? '' : ` for a predicted ${format(predictedGain, 'gain')}`;
  return [`Try this${gain}:  scansion tune ${id} ${knob}=${to} --wait`, ...(warning ? [warning] : [])];
}

function describeAttempt(
  { host, allocation, enforced, diedOfMemory, wasEvicted }: Attempt,
  isPools: boolean,
): string[] {
  const held = (isEnforced: boolean) => (!isPools ? 'allocated' : isEnforced ? 'enforced' : 'not enforced');
  const cores = `${format(allocation.cores, 'cores')} (${held(enforced.cores)})`;
  const memory = `${format(allocation.memoryBytes || null, 'bytes')} (${held(enforced.memory)})`;
  return [host, cores, memory, diedOfMemory ? 'died of memory' : wasEvicted ? 'evicted' : ''];
}

/** Of a line that was drawn again and again, as a progress bar is, only the last stands. */
async function lastOutputOf(job: Job): Promise<string[]> {
  if (job.state !== 'failed' || !job.capturesOutput) return [];
  const { text } = await call('GET', ['jobs', job.id, 'output']);
  const lines = text.trimEnd().split('\n').slice(-LAST_OUTPUT.lines).map(stripVTControlCharacters);
  const drawn = lines.map((line) => line.trimEnd().split('\r').at(-1) ?? '');
  return text.trim() ? drawn.map((line) => line.replaceAll('\t', '    ').slice(0, LAST_OUTPUT.width)) : [];
}

function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', title, ...lines.map((line) => `  ${line}`)];
}

export async function show(name: string, options: { json?: boolean }): Promise<void> {
  const sweep = SWEEP_ID.test(name) && (await findSweep(name));
  if (sweep) return options.json ? printJson(sweep) : print(...describeSweep(sweep));
  const job = await getJob(name);
  if (options.json) return printJson(job);
  const seconds = (value: number) => format(value, 'seconds');
  const hosts = formatHosts(job.hosts) || job.host;
  const tasks = job.tasks.length > 1 ? `, in ${job.tasks.length} tasks` : '';
  const labels = Object.entries(job.labels).map(([key, value]) => `${key}=${value}`);
  const measured = [
    ['Pattern', job.pattern + (job.patternProgram ? ` (${job.patternProgram})` : '')],
    ...(job.taskCount ? [['Tasks', formatTaskCount(job.taskCount)]] : []),
    ['Time', `${seconds(job.totals.wallSeconds)}, with ${formatCpuTime(job.totals)} of CPU`],
    ...(job.account.coreSeconds > 0 ? [['Cores', describeAccount(job.account)]] : []),
    ...(job.gpu ? [['GPUs', describeGpuAccount(job.gpu)]] : []),
    ['Peak memory', format(job.totals.peakMemoryBytes, 'bytes')],
  ];
  const facts = columns([
    ['Job', `${job.name} (${job.id}), by ${job.user}${hosts && ` on ${hosts}`}${tasks}`],
    ['Command', formatCommand(job.command)],
    ...(labels.length > 0 ? [['Labels', formatCommand(labels)]] : []),
    ['State', describeState(job) + (isActive(job) && !job.connected && !job.stopped ? ', out of touch' : '')],
    ...(job.state === 'queued' ? [] : measured),
  ]);
  const knobs = job.knobs.map((knob) => {
    const { name, value, requested } = knob;
    return `${name} = ${value}${requested === value ? '' : `, on its way to ${requested}`} (${formatKnobRange(knob)})`;
  });
  const findings = job.findings.map((each) => [each.id, stillHolds(each) ? 'now' : 'earlier', each.summary]);
  const actions = job.actions.map((each) => [`at ${seconds(each.atSeconds)}`, each.who, describeAction(each)]);
  const steps = job.steps.map(({ name, fromSeconds, toSeconds, account }) => [
    name,
    `from ${seconds(fromSeconds)}`,
    `for ${seconds(toSeconds - fromSeconds)}`,
    describeAccount(account),
  ]);
  const longest = job.longestTasks
    .slice(0, 5)
    .map((task) => [
      task.name,
      `from ${seconds(task.startSeconds)}`,
      `for ${seconds(task.seconds)}`,
      `${format(task.cpuSeconds, 'seconds')} of CPU`,
      format(task.peakMemoryBytes, 'bytes'),
    ]);
  const programs = job.programs
    .slice(0, 5)
    .map((each) => [each.program, markCpuBound(job.totals, seconds(each.cpuSeconds))]);
  const attempts = job.submission?.attempts.map((attempt) => describeAttempt(attempt, !job.match?.batch)) ?? [];
  const { match } = job;
  const files = job.submission?.files;
  const summaries = new Set([match?.domains?.summary, match?.chosen && match.summary].flatMap((text) => text || []));
  summaries.delete(job.headline.text);
  print(
    job.headline.text,
    ...describeOffer(job),
    '',
    ...facts,
    ...section(`End of its output (all of it: scansion logs ${job.id})`, await lastOutputOf(job)),
    ...section('Files', [(files && describeShortFetch(job.id, files)) || []].flat()),
    ...section('Match', match ? [...summaries, ...describeMatch(match)] : []),
    ...section(`Submitted to ${match?.batch?.title}`, match?.batch ? describeBatchRun(match.batch) : []),
    ...section('Attempts', match?.batch && attempts.length < 2 ? [] : columns(attempts)),
    ...section('Slurm allocation', job.slurm ? describeSlurm(job.slurm) : []),
    ...section('Knobs', knobs),
    ...section('Findings', columns(findings)),
    ...section('Steps', job.steps.length > 1 ? columns(steps) : []),
    ...section('Longest tasks', columns(longest)),
    ...section(
      'Reruns',
      columns(
        (job.reruns ?? []).map((each) => [
          `${each.before} → ${each.after}`,
          each.rule ?? 'unchanged',
          describeRerun(each),
        ]),
      ),
    ),
    ...section('Actions', columns(actions)),
    ...section('CPU by program (estimated for brief processes)', columns(programs)),
    ...section('Not measured', job.unavailable),
  );
}
