import {
  formatCommand,
  formatHosts,
  isActive,
  type Job,
  type ReportData,
  type SweepReportData,
  topFixOf,
} from '@scansion/protocol';
import { GpuPanel } from '../features/gpus/GpuPanel.tsx';
import { Findings } from '../features/history/Findings.tsx';
import { Totals } from '../features/job-header/Totals.tsx';
import { LongestTasks } from '../features/steps/LongestTasks.tsx';
import { Steps } from '../features/steps/Steps.tsx';
import { SweepView } from '../features/sweep/SweepView.tsx';
import { scalingOption } from '../features/sweep/scalingOption.ts';
import { AccountFigure } from '../features/verdict/AccountFigure.tsx';
import { FixCard } from '../features/verdict/FixCard.tsx';
import { AnswerCard } from '../ui/AnswerCard.tsx';
import { Facts } from '../ui/Facts.tsx';
import { labelsOf } from '../ui/labels.ts';
import logo from '../ui/logo.svg';
import { Notice } from '../ui/Notice.tsx';
import { Panel } from '../ui/Panel.tsx';
import { cssColour } from '../ui/palette.ts';
import { StateTag } from '../ui/StateTag.tsx';
import { Tag } from '../ui/Tag.tsx';
import { Charts, drawSvg } from './Charts.tsx';
import { ActionTable, MatchTable, NeedsTable, ProgramTable, RankTable } from './tables.tsx';

/** The reader's time zone is not known. */
const formatInstant = (at: number) => `${new Date(at).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

function Details({ job }: { job: Job }) {
  const facts = {
    [job.state === 'queued' ? 'Submitted' : 'Started']: formatInstant(job.startedAt),
    User: job.user,
    Host: formatHosts(job.hosts) || job.host,
    ...(job.slurm && { 'Slurm job': job.slurm.id }),
    ...(job.slurm?.next && { 'Next time': job.slurm.next.flags }),
    Command: job.command.length > 0 && <code>{formatCommand(job.command)}</code>,
    Directory: job.directory && <code>{job.directory}</code>,
    Labels: labelsOf(job).join(', '),
    Knobs: job.knobs.map(({ name, value }) => `${name} ${value}`).join(', '),
    Id: <code>{job.id}</code>,
  };
  return (
    <Panel title="Details">
      <Facts facts={facts} />
    </Panel>
  );
}

export function Report({ job, chart, needs, version, madeAt }: ReportData) {
  const fix = topFixOf(job);
  return (
    <>
      <header>
        <h1>{job.name}</h1>
        <StateTag job={job} />
        {job.exitCode !== null && job.exitCode !== 0 && <Tag tone="plain">exit code {job.exitCode}</Tag>}
        {job.pattern !== 'none' && <Tag tone="plain">{job.pattern}</Tag>}
        <span className="brand">
          <img src={logo} alt="" width={22} height={22} /> Scansion report
        </span>
      </header>
      <main>
        <AnswerCard label="Verdict" {...job.headline}>
          {isActive(job) && <Notice tone="plain">The job was still {job.state} when this report was made.</Notice>}
          {job.advice && <Notice tone="info">{job.advice}</Notice>}
          {fix && job.headline.finding && <FixCard job={job} fix={fix} />}
          <AccountFigure job={job} />
        </AnswerCard>
        {job.state !== 'queued' && (
          <>
            <Totals job={job} />
            <GpuPanel job={job} />
            <Steps job={job} />
            <Findings findings={job.findings} />
            <LongestTasks job={job} />
          </>
        )}
        <ActionTable actions={job.actions} />
        <RankTable job={job} />
        <Charts job={job} chart={chart} />
        {job.match && <MatchTable match={job.match} />}
        <div className="pairs">
          <ProgramTable programs={job.programs} totals={job.totals} />
          <NeedsTable needs={needs} soFar={isActive(job)} totals={job.totals} />
        </div>
        <Details job={job} />
      </main>
      <footer>
        Made by Scansion {version} on {formatInstant(madeAt)}.
      </footer>
    </>
  );
}

export function SweepReport({ sweep, version, madeAt }: SweepReportData) {
  const svg = sweep.scaling && drawSvg(scalingOption(sweep.scaling, cssColour), { width: 480, height: 260 });
  return (
    <>
      <header>
        <h1>Sweep of {sweep.name}</h1>
      </header>
      <main>
        <SweepView sweep={sweep} chart={svg && <div className="plot" dangerouslySetInnerHTML={{ __html: svg }} />} />
      </main>
      <footer>
        Made by Scansion {version} on {formatInstant(madeAt)}.
      </footer>
    </>
  );
}
