import { columns } from '@scansion/client/terminal';
import { format, formatNumber, type Match } from '@scansion/protocol';

const MOST_HOSTS = 20;

/** A line for each host: its score and the parts of that, or why it is out. */
export function describeMatch({ hosts, chosen }: Match): string[] {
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
  return [...columns(rows), ...(more > 0 ? [`And ${more} more; --json has them all.`] : [])];
}
