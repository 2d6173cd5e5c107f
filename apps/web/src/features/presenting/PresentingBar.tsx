import { ActionIcon, Button, Tooltip } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import type { Presentation } from '@scansion/protocol';
import { IconPresentation } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { Caption } from './Caption.tsx';
import { follow, useFollower } from './follower.ts';
import styles from './PresentingBar.module.css';
import { startPresenting, stopPresenting, TAB_ID, usePresenter } from './presenter.ts';
import { usePresentation } from './usePresentation.ts';

/** While someone presents, the bar has the buttons. */
export function PresentButton() {
  const isOn = usePresenter((presenter) => presenter.isOn);
  if (usePresentation() || isOn) return null;
  return (
    <Tooltip label="Present: let others follow your page and time range">
      <ActionIcon variant="default" size={32} aria-label="Present" onClick={() => startPresenting({ takeOver: false })}>
        <IconPresentation size={17} />
      </ActionIcon>
    </Tooltip>
  );
}

function Bar({ caption, children }: { caption?: Presentation['caption']; children: ReactNode }) {
  const { ref, height } = useElementSize();
  return (
    // The page grows by the bar's height, so that its end can be scrolled into view.
    <div style={{ height }}>
      <section ref={ref} className={styles.bar} data-captioned={caption ? true : undefined} aria-label="Presentation">
        <div className={styles.inner}>
          {caption && <Caption caption={caption} />}
          <div className={styles.controls}>
            <IconPresentation size={17} aria-hidden />
            {children}
          </div>
        </div>
      </section>
    </div>
  );
}

function Audience({ presentation: { presenter, caption } }: { presentation: Presentation }) {
  const isFollowing = useFollower((follower) => follower.isOn);
  const canOperate = useCanOperate();
  const name = <b>{presenter}</b>;
  return (
    <Bar caption={isFollowing ? caption : null}>
      <p role="status">{isFollowing ? <>Following {name}</> : <>{name} is presenting</>}</p>
      <Button size="xs" variant={isFollowing ? 'default' : 'filled'} onClick={() => follow(!isFollowing)}>
        {isFollowing ? 'Leave' : 'Follow'}
      </Button>
      {canOperate && !isFollowing && (
        <Button size="xs" variant="default" onClick={() => startPresenting({ takeOver: true })}>
          Take over
        </Button>
      )}
    </Bar>
  );
}

export function PresentingBar() {
  const presentation = usePresentation();
  const { isOn, problem } = usePresenter();
  if (presentation && presentation.id !== TAB_ID) return <Audience presentation={presentation} />;
  if (!isOn && !problem) return null;
  return (
    <Bar>
      <p role="status">{problem ? `Presenting has stopped. ${problem}` : 'You are presenting'}</p>
      <Button size="xs" variant="default" onClick={stopPresenting}>
        {problem ? 'Close' : 'Stop'}
      </Button>
    </Bar>
  );
}
