import { isActive, type JobSummary } from '@scansion/protocol';
import { useCallback, useState } from 'react';

const NONE: ReadonlyMap<string, JobSummary> = new Map();

/** The ended runs that are ticked. One that newer jobs push off the page stays ticked, until another list is asked for. */
export function useSelection(listKey: string) {
  const [ticked, setTicked] = useState(NONE);
  const [tickedIn, setTickedIn] = useState(listKey);
  if (tickedIn !== listKey) {
    setTickedIn(listKey);
    setTicked(NONE);
  }
  const set = useCallback((jobs: JobSummary[], isOn: boolean) => {
    setTicked((before) => {
      const after = new Map(before);
      for (const job of jobs) {
        if (isOn && !isActive(job)) after.set(job.id, job);
        else after.delete(job.id);
      }
      return after;
    });
  }, []);
  return {
    runs: [...ticked.values()],
    has: (job: JobSummary) => ticked.has(job.id),
    set,
    clear: () => setTicked(NONE),
  };
}

export type Selection = ReturnType<typeof useSelection>;
