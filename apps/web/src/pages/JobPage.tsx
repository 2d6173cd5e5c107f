import { useDocumentTitle } from '@mantine/hooks';
import { isActive, type Job } from '@scansion/protocol';
import { Link, useParams } from 'react-router';
import { circumstancesOf, JobCircumstances } from '../api/jobCommands.ts';
import { FilesPanel } from '../features/files/FilesPanel.tsx';
import { GpuPanel } from '../features/gpus/GpuPanel.tsx';
import { ActionHistory } from '../features/history/ActionHistory.tsx';
import { Events } from '../features/history/Events.tsx';
import { Findings } from '../features/history/Findings.tsx';
import { JobFacts } from '../features/job-header/JobFacts.tsx';
import { JobHeader } from '../features/job-header/JobHeader.tsx';
import { Totals } from '../features/job-header/Totals.tsx';
import { Knobs } from '../features/knobs/Knobs.tsx';
import { JobMatch } from '../features/match/JobMatch.tsx';
import { Placement } from '../features/match/Placement.tsx';
import { ModelPanel } from '../features/model/ModelPanel.tsx';
import { EarlierSettings } from '../features/needs/EarlierSettings.tsx';
import { NeedsPanel } from '../features/needs/NeedsPanel.tsx';
import { OutputPanel } from '../features/output/OutputPanel.tsx';
import { Pipeline } from '../features/pattern/Pipeline.tsx';
import { Progress } from '../features/pattern/Progress.tsx';
import { parseSecond } from '../features/playback/moments.ts';
import { Played } from '../features/playback/Played.tsx';
import { ProcessTree } from '../features/processes/ProcessTree.tsx';
import { Programs } from '../features/processes/Programs.tsx';
import { Ranks } from '../features/ranks/Ranks.tsx';
import { SlurmPanel } from '../features/slurm/SlurmPanel.tsx';
import { LongestTasks } from '../features/steps/LongestTasks.tsx';
import { Steps } from '../features/steps/Steps.tsx';
import { WorkerLanes } from '../features/timeline/WorkerLanes.tsx';
import { Answer } from '../features/verdict/Answer.tsx';
import { useTopic } from '../live/useTopic.ts';
import { Empty } from '../ui/Empty.tsx';
import { Loading } from '../ui/Loading.tsx';
import { useUrlState } from '../ui/useUrlState.ts';
import styles from './JobPage.module.css';
import { JobViews } from './JobViews.tsx';

function PatternView({ job }: { job: Job }) {
  if (job.pattern === 'spmd') return <Ranks job={job} />;
  if (job.stages.length > 0) return <Pipeline job={job} />;
  return job.pattern === 'none' ? null : <WorkerLanes job={job} />;
}

/** A job that went back to the queue keeps the charts of its earlier attempts. */
function hasStarted({ submission }: Job): boolean {
  return !submission || submission.attempts.some(({ fromSeconds }) => fromSeconds !== null);
}

function StartedJob({ job }: { job: Job }) {
  return (
    <>
      <div className={styles.main}>
        <div className={styles.answer}>
          <Answer job={job}>
            <EarlierSettings job={job} fresh />
          </Answer>
          <GpuPanel job={job} />
          <Steps job={job} />
          <PatternView job={job} />
        </div>
        <JobViews job={job} />
        <div className={styles.record}>
          <Findings job={job.id} findings={job.findings} />
          <LongestTasks job={job} />
          <ActionHistory actions={job.actions} tunable={isActive(job) && job.knobs.length > 0} />
          <OutputPanel job={job} />
        </div>
      </div>
      <div className={styles.side}>
        <div className={styles.dials}>
          {isActive(job) && job.pattern !== 'none' && <Progress job={job} />}
          <Totals job={job} />
          <SlurmPanel job={job} />
          {job.model && <ModelPanel model={job.model} />}
          <Knobs job={job} />
          <Placement job={job} explains />
          <FilesPanel job={job} />
        </div>
        <NeedsPanel job={job} />
        <ProcessTree job={job} />
        <Programs job={job} />
        <div className={styles.facts}>
          <Events events={job.events} />
          <JobFacts job={job} />
        </div>
      </div>
    </>
  );
}

/** It has no samples, so the match takes the charts' place. */
function UnstartedJob({ job }: { job: Job }) {
  return (
    <>
      <div className={styles.main}>
        <Answer job={job} />
        <JobMatch job={job} />
      </div>
      <div className={styles.side}>
        <Placement job={job} />
        <FilesPanel job={job} />
        <NeedsPanel job={job} />
        <JobFacts job={job} />
      </div>
    </>
  );
}

function JobScreen({ job }: { job: Job }) {
  return (
    <JobCircumstances value={circumstancesOf(job)}>
      <div className={styles.job}>
        <div className={styles.header}>
          <JobHeader job={job} />
        </div>
        {hasStarted(job) ? <StartedJob job={job} /> : <UnstartedJob job={job} />}
      </div>
    </JobCircumstances>
  );
}

function WatchedJob({ id }: { id: string }) {
  const second = parseSecond(useUrlState()[0].get('at'));
  const reply = useTopic({ kind: 'job', job: id });
  useDocumentTitle(`${reply?.ok ? reply.data.name : 'Job'} · Scansion`);
  if (!reply) return <Loading />;
  if (!reply.ok) {
    return (
      <Empty level={1} title="This job cannot be shown">
        <p>{reply.error.message}</p>
        {reply.error.code === 'not-found' && <p>If it has only just started, it will appear here by itself.</p>}
        <Link to="/">See all jobs</Link>
      </Empty>
    );
  }
  const job = reply.data;
  // An address may name a job by its name, and so move on to a later run.
  if (second === undefined) return <JobScreen key={job.id} job={job} />;
  return (
    <Played key={job.id} job={job} second={second}>
      {(then) => <JobScreen job={then} />}
    </Played>
  );
}

export function JobPage() {
  const { id = '' } = useParams();
  return <WatchedJob key={id} id={id} />;
}
