import { format, formatNumber, formatSeconds, HOME_DOMAIN, type Match, type MatchedHost } from '@scansion/protocol';
import { IconCheck } from '@tabler/icons-react';
import { Link } from 'react-router';
import { hostRoute } from '../../api/urls.ts';
import { Meter } from '../../ui/Meter.tsx';
import { Tag } from '../../ui/Tag.tsx';
import styles from './match.module.css';
import { OutcomeTag } from './OutcomeTag.tsx';

/** Another domain's host has no page here. */
export function HostName({ name, match }: { name: string; match: Match | null }) {
  const isOurs = (match?.domains?.chosen ?? HOME_DOMAIN) === HOME_DOMAIN;
  return isOurs ? <Link to={hostRoute(name)}>{name}</Link> : <b>{name}</b>;
}

/** `hosts` is one page of the match's eligible hosts. */
export function Ranking({ hosts, match }: { hosts: MatchedHost[]; match: Match }) {
  const scores = match.hosts.flatMap(({ score }) => score ?? []);
  // A rank of the user's own may be negative.
  const [least, most] = [Math.min(0, ...scores), Math.max(...scores)];
  const meanings = new Map(hosts.flatMap(({ parts }) => parts.map(({ name, meaning }) => [meaning, name] as const)));
  return (
    <div className={styles.verdicts}>
      <h3>Ranking</h3>
      <ol aria-label="Ranking">
        {hosts.map((host) => {
          const { name, score, parts, expectedSeconds } = host;
          const isChosen = name === match.chosen;
          return (
            <li key={name} className={styles.ranked}>
              <p className={styles.host}>
                <small className={styles.place}>{match.hosts.indexOf(host) + 1}</small>
                <HostName name={name} match={match} />
                {isChosen && (
                  <Tag tone="good" icon={IconCheck}>
                    Chosen
                  </Tag>
                )}
              </p>
              <p className={styles.score}>
                <Meter
                  share={((score ?? least) - least) / (most - least || 1)}
                  colour={isChosen ? 'series-first' : 'series-faint'}
                />
                <span>
                  <small>score</small> <b>{score === null ? '–' : formatNumber(score)}</b>
                </span>
              </p>
              <p className={styles.parts}>
                {parts.map((part) => (
                  <span key={part.name} title={part.meaning}>
                    <small>{part.name}</small> {format(part.value, part.unit)}
                  </span>
                ))}
                {expectedSeconds !== null && (
                  <span>
                    <small>should take</small> {formatSeconds(expectedSeconds)}
                  </span>
                )}
              </p>
            </li>
          );
        })}
      </ol>
      <dl className={styles.meanings}>
        {[...meanings].map(([meaning, name]) => (
          <div key={meaning}>
            <dt>{name}:</dt> <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function RuledOut({ hosts, match }: { hosts: MatchedHost[]; match: Match }) {
  return (
    <div className={styles.verdicts}>
      <h3>Ruled out</h3>
      <ul aria-label="Ruled out">
        {hosts.map(({ name, reasons, failures }) => {
          const isNever = failures.some(({ never }) => never);
          const isAway = failures.some(({ filter }) => filter === 'contact' || filter === 'draining');
          return (
            <li key={name}>
              <p className={styles.host}>
                <HostName name={name} match={match} />
                <OutcomeTag
                  outcome={isNever ? 'never' : 'waiting'}
                  label={isAway && !isNever ? 'Away now' : undefined}
                />
              </p>
              <div className={styles.reasons}>
                {reasons.map((reason, index) => (
                  <p key={index} data-lesser={(isNever && !failures[index]?.never) || undefined}>
                    {reason}
                  </p>
                ))}
              </div>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
