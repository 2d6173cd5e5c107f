import { format, formatCount, isActive, type Job, type Profile } from '@scansion/protocol';
import { useCanOperate } from '../../api/identity.ts';
import { Notice } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import styles from './code.module.css';
import { FlameGraph } from './FlameGraph.tsx';
import { HotFunctions } from './HotFunctions.tsx';
import { ProfileForm } from './ProfileForm.tsx';
import { ProfileList } from './ProfileList.tsx';

const METHODS = { inspector: 'Node’s inspector', perf: 'the sampler', 'py-spy': 'py-spy' };

function SignalRisk() {
  return (
    <p className={styles.risk}>
      A profile sends the job no signal, unless it was started with <code>SCANSION_NODE_AGENT=1</code>. Profile now then
      samples Node with SIGPROF, which can end a blocking call with EINTR and fail the program.
    </p>
  );
}

function Summary({ profile, live }: { profile: Profile; live: boolean }) {
  const { program, pid, state, method, samples, seconds, costSeconds, hot, note } = profile;
  return (
    <div className={styles.summary}>
      <header>
        <h3>{program ? `${program}[${pid}]` : 'No process'}</h3>
        {state === 'done' && (
          <span>
            {formatCount(samples, 'sample')} {method && `by ${METHODS[method]}`}, at a cost of{' '}
            {format(costSeconds, 'seconds')} of CPU time
          </span>
        )}
      </header>
      {state === 'running' && (
        <Quiet>{live ? `Sampling for ${format(seconds, 'seconds')}…` : 'The job ended before this profile did.'}</Quiet>
      )}
      {state === 'failed' && (
        <Notice tone="warning">
          <strong>No profile could be taken.</strong> {note}
        </Notice>
      )}
      {state === 'done' && note && <Notice tone="plain">{note}</Notice>}
      {hot.length > 0 && <HotFunctions profile={profile} />}
    </div>
  );
}

export function CodePanel({ job }: { job: Job }) {
  const [params, change] = useUrlState();
  const live = isActive(job);
  const canProfile = useCanOperate() && live;
  const { profiles } = job;
  // A profile that is still being taken, or that failed unasked, does not push aside one that can be read.
  const shown =
    profiles.find(({ id }) => id === params.get('profile')) ??
    profiles.findLast(({ hot }) => hot.some(({ name }) => name === params.get('function'))) ??
    profiles.findLast(({ state, who }) => state === 'done' || (state === 'failed' && who !== 'search')) ??
    profiles.at(-1);
  const show = (profile?: string) => change({ profile, frame: undefined, function: undefined });
  return (
    <Panel title="Code" aside={canProfile && <ProfileForm job={job} onAsked={() => show()} />}>
      {canProfile && <SignalRisk />}
      {shown ? (
        <>
          <div className={styles.columns}>
            <Summary profile={shown} live={live} />
            <ProfileList profiles={profiles} shown={shown} onChoose={show} />
          </div>
          {shown.state === 'done' && <FlameGraph key={shown.id} job={job.id} profile={shown.id} />}
        </>
      ) : (
        <Quiet>
          {live ? 'No profile has been taken yet.' : 'No profile was taken.'} The search takes one when a process is
          busy computing and its budget allows.{' '}
          {canProfile
            ? 'Press Profile now to see where a process spends its time.'
            : 'An operator can ask for one here while a job runs.'}
        </Quiet>
      )}
    </Panel>
  );
}
