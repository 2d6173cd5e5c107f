import { createContext, use } from 'react';

/**
 * Set around a job's panels while it is played back. What they watch is then cut at `atSeconds`, and their controls
 * are off. There is no time once the playback has reached the job's end, or its present.
 */
export const PlaybackContext = createContext<{ atSeconds: number | undefined } | null>(null);

export function usePlayedSeconds(): number | undefined {
  return use(PlaybackContext)?.atSeconds;
}
