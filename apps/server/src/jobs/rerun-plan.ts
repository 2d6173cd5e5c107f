// What runs a job again, with its fix or without.
import {
  type Fix,
  format,
  isActive,
  type Job,
  LIMITS,
  lastingLabelsOf,
  RERUN_LABELS,
  Refusal,
  type RerunPlan,
  topFixOf,
} from '@scansion/protocol';

function demandFix(job: Job): Fix {
  const fix = topFixOf(job);
  if (!fix)
    throw new Refusal(
      'conflict',
      `Job ${job.id} has no fix. ${job.headline.text} Leave out --fix to run it as it was.`,
    );
  if (fix.kind !== 'code') return fix;
  const gain = fix.predictedGain === null ? '' : ` That could gain up to ${format(fix.predictedGain, 'gain')}.`;
  throw new Refusal(
    'conflict',
    `Its fix is yours to make: ${fix.summary}${gain} Then measure it with: scansion rerun ${job.id}`,
  );
}

/** The variables go into the command, so that its record shows them, and a later rerun keeps them. */
function commandWith(command: string[], env: Record<string, string> = {}): string[] {
  const settings = Object.entries(env)
    .map(([name, value]) => `${name}=${value}`)
    .filter((word) => !command.includes(word));
  return settings.length > 0 ? ['env', ...settings, ...command] : command;
}

/** `flags` are those that it was run with. */
export function planRerun(job: Job, flags: readonly string[], withFix: boolean): RerunPlan {
  const refuse = (why: string) => new Refusal('conflict', `Job ${job.id} cannot be run again: ${why}`);
  if (isActive(job)) throw refuse('it has not ended.');
  if (job.attached) throw refuse('it was attached to, so its start was not seen. Start it with scansion run.');
  if (job.tasks.length > 1) throw refuse('a launcher started its tasks. Run that launcher again.');
  if (job.submission?.files?.sentBytes) throw refuse('the files that it sent were not kept. Submit it again.');
  const command = job.submission?.spec.command ?? job.command;
  if (command.at(-1)?.endsWith('…') && command.join(' ').length > LIMITS.commandLength - 2)
    throw refuse('its command was too long to keep.');
  if (command.some((word) => word.includes('\uFFFD')))
    throw refuse('its command has bytes that are not UTF-8, which were not kept.');
  const fix = withFix ? demandFix(job) : null;
  const labels = {
    ...lastingLabelsOf(job.labels),
    [RERUN_LABELS.of]: job.id,
    ...(fix && { [RERUN_LABELS.rule]: fix.rule }),
    ...(fix?.predictedGain && { [RERUN_LABELS.predictedGain]: fix.predictedGain.toFixed(2) }),
  };
  const variables = { ...job.submission?.spec.env, ...fix?.env };
  return {
    job: job.id,
    name: job.name,
    labels,
    directory: job.directory,
    flags: [...flags, ...(fix?.flags ?? [])],
    command: commandWith(fix?.command ?? command, variables),
    fix,
  };
}

/** The command's own rerun is one process in the job's directory, which would be another job. */
export function demandLocal({ id, submission }: Job): void {
  const { files, spec } = submission ?? {};
  const how =
    files && spec?.directory === null
      ? 'in a scratch folder'
      : (spec?.tasks ?? spec?.nodes ?? 1) > 1 && 'as several tasks';
  if (how) throw new Refusal('conflict', `Job ${id} cannot be run again here, since it ran ${how}. Submit it again.`);
}
