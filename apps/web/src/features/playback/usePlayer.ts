// The player's clock. The address holds the moment and the speed, and is replaced, so that history gets one entry.
// Only the browser in which Play was pressed runs a clock: those that follow it are moved by its address.
import { useThrottledCallback } from '@mantine/hooks';
import { useEffect, useEffectEvent, useState } from 'react';
import { useUrlState } from '../../ui/useUrlState.ts';
import { parseSecond, parseSpeed } from './moments.ts';

const MOST_STEPS_A_SECOND = 4;
/** Safari refuses more than ten changes of address a second. */
const SEEK_GAP_MS = 120;
const HOLD_MS = 1000;

interface Track {
  askedSecond: number;
  lastSecond: number;
  /** Whether the job still runs, so that the track grows. */
  isGrowing: boolean;
  /** Whether the page shows the moment that was asked for. The clock waits for a slow server. */
  isShown: boolean;
}

export function usePlayer({ askedSecond, lastSecond, isGrowing, isShown }: Track) {
  const [params, change] = useUrlState();
  const speed = parseSpeed(params.get('speed'));
  const [isPlaying, setPlaying] = useState(false);
  // The thumb keeps up with the hand, and the address follows.
  const [heldSecond, setHeldSecond] = useState<number>();
  if (heldSecond === askedSecond) setHeldSecond(undefined);
  const second = Math.min(lastSecond, heldSecond ?? askedSecond);

  const ask = useThrottledCallback((at: number) => change({ at }, { replace: true }), SEEK_GAP_MS);
  // Back or a presenter may take the address elsewhere. A page that is only slow to render has the right one.
  useEffect(() => {
    if (heldSecond === undefined) return;
    const timer = setInterval(() => {
      if (parseSecond(new URLSearchParams(window.location.search).get('at')) !== heldSecond) setHeldSecond(undefined);
    }, HOLD_MS);
    return () => clearInterval(timer);
  }, [heldSecond]);
  function seek(to: number) {
    const within = Math.max(0, Math.min(lastSecond, to));
    setHeldSecond(within);
    ask(within);
  }

  const stepSeconds = Math.max(1, speed / MOST_STEPS_A_SECOND);
  const step = useEffectEvent(() => {
    if (!isShown || heldSecond !== undefined) return;
    if (second < lastSecond) seek(second + stepSeconds);
    if (second + stepSeconds >= lastSecond && !isGrowing) setPlaying(false);
  });
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setInterval(() => step(), (1000 * stepSeconds) / speed);
    return () => clearInterval(timer);
  }, [isPlaying, speed, stepSeconds]);

  return {
    second,
    speed,
    isPlaying,
    seek,
    toggle() {
      if (!isPlaying && second >= lastSecond && !isGrowing) seek(0);
      setPlaying(!isPlaying);
    },
    setSpeed: (to: number) => change({ speed: to === 1 ? undefined : to }, { replace: true }),
    leave: () => change({ at: undefined, speed: undefined }),
  };
}
