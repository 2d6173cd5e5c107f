import { useThrottledValue } from '@mantine/hooks';
import { type Action, format, isActive, type Job } from '@scansion/protocol';
import { type Icon, IconActivity, IconBolt, IconFlag, IconRoute, IconZoomExclamation } from '@tabler/icons-react';
import { Link } from 'react-router';
import { jobRoute } from '../../../api/urls.ts';
import { formatKnobValue } from '../../../ui/knobValue.ts';
import { lookOf } from '../../../ui/StateTag.tsx';
import type { Tone } from '../../../ui/Tag.tsx';
import { VERDICT_LOOKS } from '../../../ui/VerdictTag.tsx';
import { Advice } from './Advice.tsx';
import type { Scene } from './director.ts';
import { Gains, Totals } from './Figures.tsx';
import { Ranks, Stages } from './Parts.tsx';
import { Placing } from './Placing.tsx';
import { Pulse } from './Pulse.tsx';
import styles from './spotlight.module.css';

/** A finding's figures change every second, which is faster than a room reads. */
const REWORD_MS = 5000;

interface Words {
  label: string;
  icon: Icon;
  tone: Tone;
  text: string;
}

function trialWords({ knob, from, to, verdict, measuredGain }: Action): Words {
  const change = `${knob} from ${formatKnobValue(knob, from)} to ${formatKnobValue(knob, to)}`;
  const speed = `it runs ${format(measuredGain, 'gain')} as fast`;
  const text = {
    pending: `Changed ${change}. Measuring the gain…`,
    helped: `Changing ${change} helped: ${speed}.`,
    hurt: `Changing ${change} hurt: ${speed}.`,
    'no-change': `Changing ${change} made no measurable difference.`,
    inconclusive: `The effect of changing ${change} could not be measured.`,
  }[verdict];
  return { ...VERDICT_LOOKS[verdict], ...(verdict === 'pending' && { label: 'Tuning', icon: IconBolt }), text };
}

function jobWords(job: Job, headline: Job['headline']): Words {
  if (job.state === 'queued') return { label: 'Queued', icon: IconRoute, ...headline };
  if (!isActive(job)) return { label: job.state === 'failed' ? 'Failed' : 'Ended', icon: IconFlag, ...headline };
  if (job.stopped || job.paused) return { ...lookOf(job), ...headline };
  const isFault = headline.tone === 'warning' || headline.tone === 'critical';
  return { label: isFault ? 'Bottleneck' : 'Running', icon: isFault ? IconZoomExclamation : IconActivity, ...headline };
}

function Sentence({ text }: { text: string }) {
  const steady = useThrottledValue(text, REWORD_MS);
  const size = steady.length <= 84 ? 'short' : steady.length <= 124 ? 'middling' : 'long';
  return (
    <h2 className={styles.sentence} data-size={size}>
      <span>{steady}</span>
    </h2>
  );
}

function Picture({ job, action }: { job: Job; action: Action | undefined }) {
  if (action || !isActive(job)) return <Pulse job={job} action={action ?? job.actions.at(-1)} />;
  if (job.stages.length > 0) return <Stages job={job} />;
  return job.efficiency ? <Ranks job={job} /> : <Pulse job={job} action={job.actions.at(-1)} />;
}

/** `lapse` says so when the job's measurements have stopped coming. */
export function JobScene({ kind, job, lapse }: { kind: Scene['kind']; job: Job; lapse: Job['headline'] | null }) {
  const match = kind === 'match' || job.state === 'queued' ? job.match : null;
  const latest = job.actions.at(-1);
  const isTrial = kind === 'action' || (kind !== 'verdict' && latest?.verdict === 'pending');
  const judged = kind === 'verdict' ? job.actions.findLast(({ verdict }) => verdict !== 'pending') : undefined;
  const action = match || lapse ? undefined : isTrial ? latest : judged;
  const words: Words = match?.chosen
    ? { label: 'Matched', icon: IconRoute, tone: 'info', text: match.summary }
    : action
      ? trialWords(action)
      : { ...jobWords(job, lapse ?? job.headline), ...(lapse && { label: 'Out of touch' }) };
  const advice = !action && !lapse && job.recommendation;
  return (
    <div className={styles.scene} data-tone={words.tone}>
      <p className={styles.kicker}>
        <strong>
          <words.icon aria-hidden /> {words.label}
        </strong>
        <Link to={jobRoute(job.id)}>{job.name}</Link>
        {job.host && <span>on {job.host}</span>}
      </p>
      {/* A sentence that says something new, and not only new figures, replaces the old at once. */}
      <Sentence key={words.text.replace(/[\d.]+/g, '')} text={words.text} />
      {match ? (
        <Placing match={match} submission={job.submission} />
      ) : (
        <div className={styles.evidence} data-stale={lapse ? '' : undefined}>
          <Picture job={job} action={action} />
          {action ? <Gains action={action} /> : advice ? <Advice job={job.id} advice={advice} /> : <Totals job={job} />}
        </div>
      )}
    </div>
  );
}
