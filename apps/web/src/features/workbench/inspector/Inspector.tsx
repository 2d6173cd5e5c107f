import { Button } from '@mantine/core';
import type { Inspection, JobSummary, RuleLanguage } from '@scansion/protocol';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { jobRoute } from '../../../api/urls.ts';
import { AnswerCard } from '../../../ui/AnswerCard.tsx';
import { CommandLine } from '../../../ui/Empty.tsx';
import { Refused } from '../../../ui/Notice.tsx';
import { Panel, Quiet } from '../../../ui/Panel.tsx';
import { StateTag } from '../../../ui/StateTag.tsx';
import { formatMoment } from '../../../ui/time.ts';
import { useUrlState } from '../../../ui/useUrlState.ts';
import { Curve } from './Curve.tsx';
import styles from './inspector.module.css';
import { JobPicker } from './JobPicker.tsx';
import { OtherVariables, Parts, Values } from './Values.tsx';
import { verdictOf } from './verdict.ts';

interface Props {
  job: JobSummary | undefined;
  patterns: JobSummary['pattern'][] | null;
  inspection: Inspection | undefined;
  error: { message: string } | null;
  language: RuleLanguage;
  /** Whether the text has problems, so that an earlier one is inspected. */
  isOfEarlierText: boolean;
  /** The rule's `for`, which one moment cannot show. */
  wait: string | undefined;
  capture: ReactNode;
}

function Moment({ job, atSeconds }: { job: JobSummary; atSeconds: number | null | undefined }) {
  const [params, change] = useUrlState();
  const [isPinned, isRunning] = [params.has('at'), job.state === 'running'];
  return (
    <>
      {typeof atSeconds === 'number' && (
        <span>
          {isPinned ? 'At' : isRunning ? 'Live, at' : 'Its last sample, at'} {formatMoment(atSeconds)}
        </span>
      )}
      {isPinned && (
        <Button variant="default" size="compact-xs" onClick={() => change({ at: undefined }, { replace: true })}>
          {isRunning ? 'Follow live' : 'Go to the end'}
        </Button>
      )}
    </>
  );
}

export function Inspector({ job, patterns, inspection, error, language, isOfEarlierText, wait, capture }: Props) {
  const view = inspection?.atSeconds === null ? null : inspection?.view;
  const { detail, ...verdict } = inspection
    ? verdictOf(inspection)
    : { tone: 'plain' as const, text: job ? 'Reading the job…' : 'No job to try it on.', detail: null };
  return (
    <>
      <div className={styles.answer}>
        <AnswerCard label="Outcome" {...verdict} under={detail && <p className={styles.detail}>{detail}</p>} />
      </div>
      <Panel title="On a job" aside={job && <Moment job={job} atSeconds={inspection?.atSeconds} />}>
        <div className={styles.job}>
          <JobPicker chosen={job} patterns={patterns} />
          {job && <StateTag job={job} />}
          {job && <Link to={jobRoute(job.id)}>Open job</Link>}
        </div>
        <Refused error={error} />
        {!job && (
          <>
            <Quiet>Any job will do, running or ended. This one is a farm that needs no free core:</Quiet>
            <CommandLine command="yes 0.3 | scansion run -- xargs -P 1 -n 1 sleep" />
          </>
        )}
        {view && (
          <>
            <div className={styles.heading}>
              <h3>When</h3>
              <small data-tone={isOfEarlierText ? 'warning' : 'plain'}>
                {isOfEarlierText ? 'Of the last valid draft' : wait && `Must hold for ${wait} before it fires`}
              </small>
            </div>
            <Parts parts={view.parts} />
            {view.curve && <Curve curve={view.curve} />}
            <div className={styles.heading}>
              <h3>Values</h3>
              {capture}
            </div>
            <Values values={view.values} language={language} />
          </>
        )}
        {inspection && <OtherVariables inspection={inspection} language={language} />}
      </Panel>
    </>
  );
}
