import { format, type Overview, type RecentAction, type RunningJob } from '@scansion/protocol';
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

export function RunningCard({ overview: { jobs, counts } }: { overview: Overview }) {
  const rows = jobs.map((job) => <JobRow key={job.id} job={job} />);
  const blank = <Blank>Running jobs appear here, each with what holds it back.</Blank>;
  return <ListCard area="jobs" title="Running" total={counts.running} rows={rows} blank={blank} />;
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
