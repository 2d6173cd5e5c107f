import { type Concern, format, formatCount, type Overview } from '@scansion/protocol';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { hostRoute, jobRoute } from '../../api/urls.ts';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { describeAdvice } from '../../ui/knobValue.ts';
import { describeHosts, describeWork } from '../../ui/overviewWords.ts';
import { Quiet } from '../../ui/Panel.tsx';
import { TONE_ICONS, type Tone } from '../../ui/Tag.tsx';
import styles from './overview.module.css';

const PLIGHTS: Record<Concern['kind'], string> = {
  failed: 'has failed',
  'held-back': 'is held back',
  'out-of-touch': 'is out of touch',
  'never-fits': 'fits no host',
  'host-lost': 'is out of contact',
};

function answerOf({ counts, concerns }: Overview): { text: string; tone: Tone } {
  const [first] = concerns;
  if (!first) return { text: 'Nothing needs attention.', tone: counts.running > 0 ? 'good' : 'plain' };
  const others = counts.concerns - 1;
  const rest = others === 0 ? '' : `, and ${others} more ${others === 1 ? 'needs' : 'need'} attention`;
  return { text: `${first.name} ${PLIGHTS[first.kind]}${rest}.`, tone: first.tone };
}

function ConcernRow({ concern: { job, name, text, tone, recommendation } }: { concern: Concern }) {
  const Shape = TONE_ICONS[tone];
  return (
    <li data-tone={tone}>
      <Shape size={17} aria-hidden />
      <Link to={job === null ? hostRoute(name) : jobRoute(job)}>{name}</Link>
      <p>
        {text}{' '}
        {recommendation && (
          <strong>
            {describeAdvice(recommendation)}
            {recommendation.predictedGain !== null &&
              `, for a predicted ${format(recommendation.predictedGain, 'gain')}`}
            .
          </strong>
        )}
      </p>
    </li>
  );
}

/** Its children are the page's few controls. */
export function Attention({ overview, children }: { overview: Overview; children: ReactNode }) {
  const { counts, concerns, pool } = overview;
  const room = pool.freeCores > 0 ? `, and the pool has ${formatCount(pool.freeCores, 'core')} free` : '';
  const hosts = pool.hostCount > 0 && ` ${describeHosts(pool)}${room}.`;
  const under = (
    <div className={styles.under}>
      <p>
        {describeWork(counts)}.{hosts}
      </p>
      {children}
    </div>
  );
  return (
    <AnswerCard label="Needs attention" {...answerOf(overview)} under={under}>
      {concerns.length > 0 && (
        <ul className={styles.concerns}>
          {concerns.map((concern) => (
            <ConcernRow key={concern.job ?? `host ${concern.name}`} concern={concern} />
          ))}
        </ul>
      )}
      {counts.concerns > concerns.length && <Quiet>And {counts.concerns - concerns.length} more.</Quiet>}
    </AnswerCard>
  );
}
