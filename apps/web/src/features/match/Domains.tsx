import { type DomainChoice, formatSeconds, HOME_DOMAIN } from '@scansion/protocol';
import { IconCheck } from '@tabler/icons-react';
import { Meter } from '../../ui/Meter.tsx';
import { Tag } from '../../ui/Tag.tsx';
import styles from './match.module.css';
import { OutcomeTag } from './OutcomeTag.tsx';

const MOST_SHOWN = 12;

/** The first level of a match. */
export function Domains({ choice: { domains, chosen, isTimeAssumed } }: { choice: DomainChoice }) {
  const shown = domains.filter(({ name }, at) => at < MOST_SHOWN || name === chosen);
  const longest = Math.max(...shown.map(({ finishSeconds }) => finishSeconds ?? 0));
  return (
    <div className={styles.verdicts}>
      <h3>Domains</h3>
      <ol aria-label="Domains">
        {shown.map(({ name, reason, never, finishSeconds, waitSeconds, moveSeconds, runSeconds }) => (
          <li key={name} className={finishSeconds === null ? undefined : styles.ranked}>
            <p className={styles.host}>
              <b>{name === HOME_DOMAIN ? 'This server' : name}</b>
              {name === chosen && (
                <Tag tone="good" icon={IconCheck}>
                  Chosen
                </Tag>
              )}
              {reason && <OutcomeTag outcome={never ? 'never' : 'waiting'} />}
            </p>
            {finishSeconds !== null && (
              <p className={styles.score}>
                <Meter share={finishSeconds / longest} colour={name === chosen ? 'series-first' : 'series-faint'} />
                <span>
                  <small>done in</small> <b>{formatSeconds(finishSeconds)}</b>
                </span>
              </p>
            )}
            <p className={finishSeconds === null ? styles.reasons : styles.parts}>
              {finishSeconds !== null &&
                Object.entries({ queue: waitSeconds, files: moveSeconds, run: runSeconds }).map(([part, seconds]) => (
                  <span key={part}>
                    <small>{part}</small> {formatSeconds(seconds)}
                  </span>
                ))}
              {reason}
            </p>
          </li>
        ))}
      </ol>
      {isTimeAssumed && (
        <p className={styles.meanings}>No earlier run says how long the job takes, so a minute is assumed.</p>
      )}
    </div>
  );
}
