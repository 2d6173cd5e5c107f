import { Button } from '@mantine/core';
import { format, type Job, type Needs } from '@scansion/protocol';
import { IconBolt } from '@tabler/icons-react';
import { Link } from 'react-router';
import { useCanOperate } from '../../api/identity.ts';
import { useTune } from '../../api/jobCommands.ts';
import { jobRoute } from '../../api/urls.ts';
import { briefKnobValue } from '../../ui/knobValue.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Tag } from '../../ui/Tag.tsx';
import styles from './needs.module.css';

export function EarlierSetting({ job, setting }: { job: Job; setting: Needs['settings'][number] }) {
  const canOperate = useCanOperate();
  const tune = useTune(job.id);
  const { knob, value, gain } = setting;
  const now = job.state === 'running' ? job.knobs.find(({ name, available }) => name === knob && available) : undefined;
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
