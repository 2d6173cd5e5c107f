import { columns } from '@scansion/client/terminal';
import { type BatchRun, type DomainChoice, format, formatNumber, formatSeconds, type Match } from '@scansion/protocol';

const MOST_HOSTS = 20;

function describeDomains({ domains, chosen }: DomainChoice): string[] {
  const rows = domains
    .slice(0, MOST_HOSTS)
    .map(({ name, reason, finishSeconds, waitSeconds, moveSeconds, runSeconds }) => {
      const [wait, move, run] = [waitSeconds, moveSeconds, runSeconds].map(formatSeconds);
      const times =
        finishSeconds === null
          ? []
          : [`done in ${formatSeconds(finishSeconds)}: queue ${wait}, files ${move}, run ${run}`];
      return [
        `domain ${name}`,
        name === chosen ? 'chosen' : reason ? 'out' : 'eligible',
        [...times, reason ?? []].flat().join('. '),
      ];
    });
  return columns(rows);
}

export function describeBatchRun({ jobId, facts, request, analysis }: BatchRun): string[] {
  const rows = [...(jobId ? [['Job', jobId]] : []), ...facts.map(({ name, text }) => [name, text])];
  return [...columns(rows), ...request, ...(analysis ? ['', ...analysis.split('\n')] : [])];
}

/** A line for each domain and each host: its score and the parts of that, or why it is out. */
export function describeMatch({ hosts, chosen, domains }: Match): string[] {
  const rows = hosts.slice(0, MOST_HOSTS).map(({ name, eligible, score, parts, reasons }) => {
    if (!eligible) return [name, 'out', reasons.join(' ')];
    const made = parts.map((part) => `${part.name} ${format(part.value, part.unit)}`).join(', ');
    return [
      name,
      name === chosen ? 'chosen' : 'eligible',
      `score ${score === null ? '–' : formatNumber(score)}: ${made}`,
    ];
  });
  const more = hosts.length - MOST_HOSTS;
  return [
    ...(domains ? describeDomains(domains) : []),
    ...columns(rows),
    ...(more > 0 ? [`And ${more} more; --json has them all.`] : []),
  ];
}
