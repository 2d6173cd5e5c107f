import { Switch, Tooltip } from '@mantine/core';
import { useState } from 'react';
import { CAN_NOTIFY, useWantsNotices } from './notices.ts';

const MEANING = 'While this tab is hidden, get a notification when a job ends or gets a finding.';

export function NotifySwitch() {
  const [wants, setWants] = useWantsNotices();
  const [isBlocked, setBlocked] = useState(false);
  if (!CAN_NOTIFY) return null;
  async function turn(on: boolean) {
    const isAllowed = on && (await Notification.requestPermission()) === 'granted';
    setWants(isAllowed);
    setBlocked(on && !isAllowed);
  }
  return (
    <Tooltip label={MEANING} refProp="rootRef">
      <Switch
        size="xs"
        label="Notify me"
        error={isBlocked && 'Allow notifications in this site’s settings.'}
        checked={wants && Notification.permission === 'granted'}
        onChange={(event) => turn(event.currentTarget.checked)}
      />
    </Tooltip>
  );
}
