import { format, type News, type Overview, type RecentAction, type RunningJob } from '@scansion/protocol';
import { IconFlag } from '@tabler/icons-react';
import { memo } from 'react';
import { Link } from 'react-router';
import { jobRoute } from '../../api/urls.ts';
import { Ago } from '../../ui/Ago.tsx';
import { formatChange } from '../../ui/knobValue.ts';
import { TONE_ICONS } from '../../ui/Tag.tsx';
import { formatMoment } from '../../ui/time.ts';
import { VERDICT_LOOKS } from '../../ui/VerdictTag.tsx';
import { Blank, Card, ListCard } from './Card.tsx';
import styles from './cards.module.css';

function JobRow({ job: { id, name, headline, wallSeconds } }: { job: RunningJob }) {
  const Shape = TONE_ICONS[headline.tone];
  return (
    <li className={styles.job} data-tone={headline.tone}>
      <Shape aria-hidden />
      <Link to={jobRoute(id)}>{name}</Link>
      <p>{headline.text}</p>
      <span>{formatMoment(wallSeconds)}</span>
    </li>
  );
}

function EndedRow({ news: { job, name, text, tone, at } }: { news: News }) {
  return (
    <li className={styles.job} data-tone={tone} data-ended>
      <IconFlag role="img" aria-label="Ended" />
      <Link to={jobRoute(job)}>{name}</Link>
      <p>{text}</p>
      <span>
        <Ago at={at} />
      </span>
    </li>
  );
}

/** The jobs that have lately ended take the room that the running ones leave. */
export function JobsCard({ overview: { jobs, counts, news } }: { overview: Overview }) {
  const ended = counts.running > jobs.length ? [] : news.filter(({ kind }) => kind === 'end');
  const rows = [
    ...jobs.map((job) => <JobRow key={job.id} job={job} />),
    ...ended.map((each) => <EndedRow key={each.id} news={each} />),
  ];
  const blank = <Blank>Running jobs appear here, each with what holds it back.</Blank>;
  return <ListCard area="jobs" title="Jobs" total={counts.running} rows={rows} blank={blank} />;
}

const ActionRow = memo(function ActionRow({ action }: { action: RecentAction }) {
  const { label, tone, icon: Shape } = VERDICT_LOOKS[action.verdict];
  const { measuredGain, predictedGain } = action;
  return (
    <li className={styles.action} data-tone={tone}>
      <Link to={jobRoute(action.job)}>{action.name}</Link>
      <b>
        <Shape role="img" aria-label={label} /> {measuredGain === null ? label : format(measuredGain, 'gain')}
      </b>
      <p>{formatChange(action)}</p>
      <span>{predictedGain === null ? 'no prediction' : `predicted ${format(predictedGain, 'gain')}`}</span>
    </li>
  );
});

export function TuningCard({ actions }: Pick<Overview, 'actions'>) {
  const rows = actions.map((action) => <ActionRow key={`${action.job} ${action.id}`} action={action} />);
  const blank = <Blank command="scansion run --auto -- …">Each change appears here, with its measured gain.</Blank>;
  return <ListCard area="tuning" title="Tuning" rows={rows} blank={blank} />;
}

export function MatchCard({ match }: Pick<Overview, 'match'>) {
  return (
    <Card area="match" title="Latest match" aside={match && <Ago at={match.at} />}>
      {match ? (
        <div className={styles.match}>
          <h3>
            <Link to={jobRoute(match.job)}>{match.name}</Link> → <span>{match.chosen}</span>
          </h3>
          <p>{match.summary}</p>
        </div>
      ) : (
        <Blank command="scansion submit -- …">Where a job was sent, and why.</Blank>
      )}
    </Card>
  );
}
