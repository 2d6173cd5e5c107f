import { Button } from '@mantine/core';
import type { Inspection, JobSummary, RuleLanguage } from '@scansion/protocol';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { jobRoute } from '../../../api/urls.ts';
import { AnswerCard } from '../../../ui/AnswerCard.tsx';
import { CommandLine } from '../../../ui/Empty.tsx';
import { Notice, Refused } from '../../../ui/Notice.tsx';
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

export function Inspector({ job, patterns, inspection, error, language, isOfEarlierText, capture }: Props) {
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
            {isOfEarlierText && <Notice tone="plain">This is the rule as it last was without problems.</Notice>}
            <h3 className={styles.heading}>When</h3>
            <Parts parts={view.parts} />
            {view.curve && <Curve curve={view.curve} />}
            <h3 className={styles.heading}>Values</h3>
            <Values values={view.values} language={language} />
            {capture}
          </>
        )}
        {inspection && <OtherVariables inspection={inspection} language={language} />}
      </Panel>
    </>
  );
}
