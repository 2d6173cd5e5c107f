import { formatBytes, formatCount, formatNumber, formatSeconds, type Match, type Submission } from '@scansion/protocol';
import { SOURCE_LABELS } from '../../../ui/allocation.ts';
import { type Bar, Bars } from './Bars.tsx';
import figures from './figures.module.css';
import styles from './spotlight.module.css';

const MOST_HOSTS = 4;

function barsOf({ hosts, chosen }: Match): Bar[] {
  const best = Math.max(0, ...hosts.map(({ score }) => score ?? 0));
  return hosts.slice(0, MOST_HOSTS).map(({ name, eligible, reasons, score, expectedSeconds }) => {
    const isLit = name === chosen;
    const colour = isLit ? 'series-first' : 'series-faint';
    if (!eligible) return { name, share: null, words: reasons[0] ?? '', colour };
    const rating = score === null ? 'no score' : `score ${formatNumber(score)}`;
    const words = expectedSeconds === null ? rating : `about ${formatSeconds(expectedSeconds)}`;
    return { name, share: best > 0 ? Math.max(0, score ?? 0) / best : Number(isLit), words, colour, isLit };
  });
}

/** How each host fared, and what the job was given. */
export function Placing({ match, submission }: { match: Match; submission: Submission | null }) {
  const allocation = submission?.allocation;
  const fit = match.hosts.filter(({ eligible }) => eligible).length;
  return (
    <div className={styles.evidence}>
      <Bars caption={`${fit} of ${formatCount(match.hosts.length, 'host')} could take it`} bars={barsOf(match)} />
      {allocation && (
        <dl className={figures.ledger} data-stacked>
          <div data-tone={allocation.coresFrom === 'model' ? 'good' : undefined}>
            <dt>Cores, {SOURCE_LABELS[allocation.coresFrom]}</dt>
            <dd>{formatNumber(allocation.cores)}</dd>
          </div>
          <div data-tone={allocation.memoryFrom === 'model' ? 'good' : undefined}>
            <dt>Memory, {SOURCE_LABELS[allocation.memoryFrom]}</dt>
            <dd>{formatBytes(allocation.memoryBytes)}</dd>
          </div>
        </dl>
      )}
    </div>
  );
}
