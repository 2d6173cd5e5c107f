import { Button } from '@mantine/core';
import { doubtOf, type Fix, format, isActive, type Job, type Rerun, stillHolds, topFixOf } from '@scansion/protocol';
import { IconRefresh } from '@tabler/icons-react';
import { Link, useNavigate } from 'react-router';
import { useCanOperate } from '../../api/identity.ts';
import { useRerun } from '../../api/poolCommands.ts';
import { jobRoute, ruleRoute } from '../../api/urls.ts';
import { CommandLine } from '../../ui/Empty.tsx';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { FixCard } from './FixCard.tsx';
import styles from './verdict.module.css';

const SHOWN_RERUNS = 3;

const VERDICTS = {
  pending: ['info', 'is under way'],
  helped: ['good', 'helped'],
  'no-change': ['info', 'made no measurable difference'],
  hurt: ['warning', 'was slower'],
  inconclusive: ['warning', 'proves nothing'],
} as const;

function Outcome({ job, rerun }: { job: string; rerun: Rerun }) {
  const { before, after, rule, gain, predictedGain, verdict } = rerun;
  const [tone, words] = VERDICTS[verdict];
  const gains = [
    gain !== null && `measured ${format(gain, 'gain')}`,
    predictedGain !== null && `predicted ${format(predictedGain, 'gain')}`,
  ].filter(Boolean);
  return (
    <Notice tone={tone}>
      {job === after ? (
        <>
          This rerun of <Link to={jobRoute(before)}>{before}</Link>
        </>
      ) : (
        <>
          The rerun <Link to={jobRoute(after)}>{after}</Link>
        </>
      )}
      {rule && ` with ${rule}`} {words}
      {gains.length > 0 && `: ${gains.join(', ')}`}. {doubtOf(rerun)}{' '}
      <Link to={`/compare?${new URLSearchParams({ a: before, b: after })}`}>Compare the two</Link>
    </Notice>
  );
}

function TryFix({ job, fix }: { job: Job; fix: Fix }) {
  const [canOperate, rerun, navigate] = [useCanOperate(), useRerun(job.id), useNavigate()];
  const submit = () => rerun.mutate(undefined, { onSuccess: ({ id }) => id && navigate(jobRoute(id)) });
  return (
    <>
      <div className={styles.row}>
        <div className={styles.change}>
          <CommandLine command={`scansion rerun ${job.id}${fix.kind === 'code' ? '' : ' --fix'}`} />
        </div>
        {job.submission && canOperate && fix.kind !== 'code' && (
          <Button leftSection={<IconRefresh size={17} />} loading={rerun.isPending} onClick={submit}>
            Rerun with the fix
          </Button>
        )}
      </div>
      <Quiet>
        {fix.kind === 'code' && 'Once it is made, this measures the gain. '}A rerun repeats all that the job does.{' '}
        <Link to={ruleRoute(fix.rule, { job: job.id })}>Rule {fix.rule}</Link>
      </Quiet>
      <Refused error={rerun.error} />
    </>
  );
}

/** The top finding's fix, and how this run's reruns came out. A fix that can be applied now is the recommendation. */
export function Reruns({ job }: { job: Job }) {
  const [fix, [top]] = [topFixOf(job), job.findings];
  const isDue =
    fix &&
    fix.kind !== 'knob' &&
    top &&
    (isActive(job) ? stillHolds(top) : fix.kind === 'rerun' || top.id === job.headline.finding?.id);
  const own = job.reruns?.filter(({ before, after }) => before === job.id || after === job.id) ?? [];
  return (
    <>
      {own.slice(0, SHOWN_RERUNS).map((rerun) => (
        <Outcome key={rerun.after} job={job.id} rerun={rerun} />
      ))}
      {isDue && !job.recommendation && (
        <FixCard job={job} fix={fix}>
          {!isActive(job) && !job.attached && <TryFix job={job} fix={fix} />}
        </FixCard>
      )}
    </>
  );
}
