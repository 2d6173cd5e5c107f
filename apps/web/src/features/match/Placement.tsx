import { type Attempt, formatBytes, formatCount, type Job } from '@scansion/protocol';
import { Ago } from '../../ui/Ago.tsx';
import { SOURCE_LABELS } from '../../ui/allocation.ts';
import { Panel } from '../../ui/Panel.tsx';
import { Tag, TONE_ICONS } from '../../ui/Tag.tsx';
import { formatMoment } from '../../ui/time.ts';
import { ViewLink } from '../../ui/ViewLink.tsx';
import { BatchFacts } from './BatchFacts.tsx';
import { HostName } from './HostVerdicts.tsx';
import styles from './match.module.css';

function Room({ allocation, enforced }: Pick<Attempt, 'allocation'> & Partial<Pick<Attempt, 'enforced'>>) {
  const rows = [
    [formatCount(allocation.cores, 'core'), allocation.coresFrom, enforced?.cores],
    [
      allocation.memoryBytes > 0 ? formatBytes(allocation.memoryBytes) : 'Default memory',
      allocation.memoryFrom,
      enforced?.memory,
    ],
  ] as const;
  return rows.map(([amount, source, isEnforced]) => (
    <p key={amount} className={styles.room}>
      <span>
        {amount} <small>{SOURCE_LABELS[source]}</small>
      </span>
      {enforced && <small>{isEnforced ? 'limit enforced' : 'reserved, not enforced'}</small>}
    </p>
  ));
}

/** Where a submitted job went, attempt by attempt. `explains` is for a page whose match is behind a tab. */
export function Placement({ job: { submission, match, state }, explains }: { job: Job; explains?: boolean }) {
  if (!submission) return null;
  const { attempts, allocation } = submission;
  const waits = state === 'queued' && match?.chosen === null;
  if ((attempts.length === 0 && !waits) || (match?.batch && !explains && attempts.length < 2)) return null;
  const batch = match?.batch;
  const why = (
    <ViewLink view="match" state={{}}>
      {waits ? 'Why it waits' : 'How it was chosen'}
    </ViewLink>
  );
  return (
    <Panel title="Placement" aside={explains && match && why}>
      {explains && match?.domains && <p className={styles.why}>{match.domains.summary}</p>}
      {explains && match?.chosen && <p className={styles.why}>{match.summary}</p>}
      {explains && batch && <BatchFacts run={batch} brief />}
      {(!batch || attempts.length > 1) && (
        <ol className={styles.attempts} aria-label="Attempts">
          {attempts.map((attempt, index) => (
            <li key={index}>
              <p className={styles.host}>
                <span>
                  {attempts.length > 1 || waits ? `Attempt ${index + 1} on` : 'On'}{' '}
                  {attempt.host ? <HostName name={attempt.host} match={match} /> : batch?.title}
                </span>
                {attempt.diedOfMemory && (
                  <Tag tone="critical" icon={TONE_ICONS.critical}>
                    Died of memory
                  </Tag>
                )}
                {attempt.wasEvicted && (
                  <Tag tone="warning" icon={TONE_ICONS.warning}>
                    Evicted
                  </Tag>
                )}
                <small className={styles.when}>
                  {attempt.fromSeconds ? `from ${formatMoment(attempt.fromSeconds)}` : <Ago at={attempt.at} />}
                </small>
              </p>
              <Room allocation={attempt.allocation} enforced={batch ? undefined : attempt.enforced} />
            </li>
          ))}
          {waits && !batch && (
            <li>
              <p className={styles.host}>Waits for a host with</p>
              <Room allocation={allocation} />
            </li>
          )}
        </ol>
      )}
    </Panel>
  );
}
