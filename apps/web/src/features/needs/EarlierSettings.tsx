import { Button } from '@mantine/core';
import { format, type Job, type Needs } from '@scansion/protocol';
import { IconBolt } from '@tabler/icons-react';
import { Link } from 'react-router';
import { useCanOperate } from '../../api/identity.ts';
import { useTune } from '../../api/jobCommands.ts';
import { useNeeds } from '../../api/jobData.ts';
import { jobRoute } from '../../api/urls.ts';
import { briefKnobValue } from '../../ui/knobValue.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Tag } from '../../ui/Tag.tsx';
import styles from './needs.module.css';

type Setting = Needs['settings'][number];

function knobOf({ state, knobs }: Job, { knob }: Setting) {
  return state === 'running' ? knobs.find(({ name, available }) => name === knob && available) : undefined;
}

/** Once the knob has been turned in this run, what was measured here matters more. */
function isFresh(job: Job, setting: Setting): boolean {
  const now = knobOf(job, setting);
  return now !== undefined && now.value !== setting.value && !job.actions.some(({ knob }) => knob === setting.knob);
}

function EarlierSetting({ job, setting }: { job: Job; setting: Setting }) {
  const canOperate = useCanOperate();
  const tune = useTune(job.id);
  const { knob, value, gain } = setting;
  const now = knobOf(job, setting);
  const isOffered = now !== undefined && now.value !== value;
  const words = `${knob} at ${briefKnobValue(knob, value)}`;
  return (
    <>
      <div className={styles.setting} data-offered={isOffered || undefined}>
        <p>
          <b>{words}</b> gave {format(gain, 'gain')} in <Link to={jobRoute(setting.job)}>an earlier run</Link>.
          {isOffered && ` It is ${briefKnobValue(knob, now.value)} now.`}
        </p>
        {now?.value === value && <Tag tone="good">In use</Tag>}
        {isOffered && canOperate && (
          <Button
            size="xs"
            aria-label={`Apply ${words}`}
            leftSection={<IconBolt size={15} />}
            loading={tune.isPending}
            onClick={() => tune.mutate({ knob, value, why: `It helped in the earlier run ${setting.job}.` })}
          >
            Apply
          </Button>
        )}
      </div>
      <Refused error={tune.error} />
    </>
  );
}

/** The settings that helped before. The `fresh` ones stand with the answer, and the rest with the job's needs. */
export function EarlierSettings({ job, fresh = false }: { job: Job; fresh?: boolean }) {
  const settings = useNeeds(job).data?.predicted?.settings ?? [];
  return settings
    .filter((setting) => isFresh(job, setting) === fresh)
    .map((setting) => <EarlierSetting key={setting.knob} job={job} setting={setting} />);
}
