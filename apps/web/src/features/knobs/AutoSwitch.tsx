import { Switch } from '@mantine/core';
import { memo } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { useAuto } from '../../api/jobCommands.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Tag } from '../../ui/Tag.tsx';
import styles from './Knobs.module.css';

/** It shows the server's state and never its own, so that everyone who watches sees the same. */
export const AutoSwitch = memo(function AutoSwitch({ job, on }: { job: string; on: boolean }) {
  const canOperate = useCanOperate();
  const auto = useAuto(job);
  return (
    <div className={styles.auto} data-on={on}>
      {canOperate ? (
        <Switch
          label="Tune automatically"
          labelPosition="left"
          classNames={{ body: styles.switch, label: styles.switch, track: on ? undefined : styles.off }}
          checked={on}
          onChange={(event) => auto.mutate(event.currentTarget.checked)}
        />
      ) : (
        <p className={styles.switch}>
          Automatic tuning <Tag tone={on ? 'info' : 'plain'}>{on ? 'On' : 'Off'}</Tag>
        </p>
      )}
      <p>{on ? 'Each change is measured, then kept or undone.' : 'Changes are only recommended.'}</p>
      <Refused error={auto.error} />
    </div>
  );
});
