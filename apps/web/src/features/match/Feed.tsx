import type { MatchEntry, MatchFeed } from '@scansion/protocol';
import { IconArrowRight } from '@tabler/icons-react';
import { Link } from 'react-router';
import { Ago } from '../../ui/Ago.tsx';
import { formatResources } from '../../ui/allocation.ts';
import { ChoiceLink } from '../../ui/ChoiceLink.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { StateTag } from '../../ui/StateTag.tsx';
import styles from './Feed.module.css';
import { OutcomeTag } from './OutcomeTag.tsx';

function Entry({ entry, chosen }: { entry: MatchEntry; chosen: boolean }) {
  const { job, name, outcome, summary, funnel, allocation, at } = entry;
  const isPlaced = entry.chosen !== null;
  const noneInTouch = outcome === 'waiting' && funnel.find(({ filter }) => filter === 'draining')?.left === 0;
  return (
    <li data-chosen={chosen || undefined}>
      <div className={styles.title}>
        <ChoiceLink state={{ job, out: undefined, page: undefined, search: undefined }} chosen={chosen}>
          {name}
        </ChoiceLink>
        {isPlaced && (
          <>
            <IconArrowRight size={14} role="img" aria-label="went to" />
            <b>{entry.chosen}</b>
          </>
        )}
        {isPlaced ? (
          <StateTag job={entry} />
        ) : (
          <OutcomeTag
            outcome={outcome}
            label={noneInTouch ? 'No host now' : funnel.length === 0 ? 'In another queue' : undefined}
          />
        )}
      </div>
      <p>{summary}</p>
      <small>
        {formatResources(allocation)}
        {isPlaced && <Ago at={at} />}
      </small>
    </li>
  );
}

export function Feed({ feed: { waiting, queueLength, placed }, chosen }: { feed: MatchFeed; chosen: string }) {
  // A job that was retried is listed once for each attempt, and its match is that of the latest.
  const current = [...waiting, ...placed].find(({ job }) => job === chosen);
  const queue = (
    <Link to="/?state=queued">
      {queueLength > waiting.length ? `The first ${waiting.length} of ${queueLength}` : `${queueLength} in the queue`}
    </Link>
  );
  return (
    <>
      <Panel title="Waiting" aside={queueLength > 0 ? queue : 'No job waits.'}>
        {waiting.length > 0 && (
          <ol className={styles.feed}>
            {waiting.map((entry) => (
              <Entry key={entry.job} entry={entry} chosen={entry === current} />
            ))}
          </ol>
        )}
      </Panel>
      <Panel title="Placed" aside={placed.length > 1 && 'Newest first'}>
        {placed.length === 0 ? (
          <Quiet>No job has been sent to a host yet.</Quiet>
        ) : (
          <ol className={styles.feed}>
            {placed.map((entry) => (
              <Entry key={`${entry.job} ${entry.at}`} entry={entry} chosen={entry === current} />
            ))}
          </ol>
        )}
      </Panel>
    </>
  );
}
