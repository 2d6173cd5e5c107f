import { ActionIcon, Button, NativeSelect } from '@mantine/core';
import { isActive, type Job } from '@scansion/protocol';
import {
  IconHistory,
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
  IconPlayerSkipBack,
  IconPlayerSkipForward,
} from '@tabler/icons-react';
import { useMemo } from 'react';
import { marksOf } from '../../charts/time/marks.ts';
import { formatMoment } from '../../ui/time.ts';
import { lastSecondOf, markedSeconds, SPEEDS } from './moments.ts';
import styles from './playback.module.css';
import { Scrubber } from './Scrubber.tsx';
import { usePlayer } from './usePlayer.ts';

const SPEED_OPTIONS = SPEEDS.map((speed) => ({ value: String(speed), label: `${speed}×` }));

/** `job` is as it is now, so that the track shows the whole run. */
export function PlaybackBar({ job, askedSecond, isShown }: { job: Job; askedSecond: number; isShown: boolean }) {
  const { actions, findings } = job;
  const lastSecond = lastSecondOf(job);
  const player = usePlayer({ askedSecond, lastSecond, isShown, isGrowing: isActive(job) });
  const { second, isPlaying, seek } = player;
  const marks = useMemo(() => marksOf({ actions, findings }, lastSecond), [actions, findings, lastSecond]);
  const marked = markedSeconds(marks);
  return (
    <section className={styles.bar} aria-label="Playback">
      <div className={styles.keys}>
        <ActionIcon
          variant="default"
          size={32}
          aria-label="Previous finding or action"
          title="Previous finding or action"
          data-repeats
          onClick={() => seek(marked.findLast((at) => at < second) ?? 0)}
        >
          <IconPlayerSkipBack size={16} />
        </ActionIcon>
        <ActionIcon size={38} aria-label={isPlaying ? 'Pause the playback' : 'Play'} onClick={player.toggle}>
          {isPlaying ? <IconPlayerPauseFilled size={18} /> : <IconPlayerPlayFilled size={18} />}
        </ActionIcon>
        <ActionIcon
          variant="default"
          size={32}
          aria-label="Next finding or action"
          title="Next finding or action"
          data-repeats
          onClick={() => seek(marked.find((at) => at > second) ?? lastSecond)}
        >
          <IconPlayerSkipForward size={16} />
        </ActionIcon>
      </div>
      <p className={styles.clock}>
        <span>
          <IconHistory size={13} aria-hidden /> Playback
        </span>
        <b>{formatMoment(second)}</b> of {formatMoment(lastSecond)}
      </p>
      <Scrubber second={second} lastSecond={lastSecond} marks={marks} onSeek={seek} onToggle={player.toggle} />
      <NativeSelect
        className={styles.speed}
        aria-label="Speed"
        size="xs"
        data={SPEED_OPTIONS}
        value={player.speed}
        onChange={(event) => player.setSpeed(Number(event.currentTarget.value))}
      />
      <Button size="xs" variant="default" onClick={player.leave}>
        {isActive(job) ? 'Go live' : 'Leave'}
      </Button>
    </section>
  );
}
