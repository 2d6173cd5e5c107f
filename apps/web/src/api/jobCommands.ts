import type { Job, Removal, TuneRequest } from '@scansion/protocol';
import { createContext, use } from 'react';
import { post, postFor } from './request.ts';
import { useCommand } from './useCommand.ts';

/** All that the server looks at before it refuses a command to a job. */
export function circumstancesOf(job: Job): string {
  const { state, paused, stopped, connected, undoable, recommendation } = job;
  const [knobs, profiles] = [job.knobs.map(({ available }) => available), job.profiles.map((each) => each.state)];
  return JSON.stringify([state, paused, stopped, connected, undoable, recommendation?.id, knobs, profiles]);
}

/** Set around a job's panels. */
export const JobCircumstances = createContext('');

function useJobCommand<Input>(mutationFn: (input: Input) => Promise<void>) {
  return useCommand({ mutationFn }, use(JobCircumstances));
}

export function useTune(job: string) {
  return useJobCommand((request: TuneRequest) => post(['jobs', job, 'actions'], request));
}

export function useUndo(job: string) {
  return useJobCommand((action: number) => post(['jobs', job, 'actions', action, 'undo']));
}

export function useControl(job: string) {
  return useJobCommand((verb: 'pause' | 'continue' | 'cancel') => post(['jobs', job, verb]));
}

export function useTakeProfile(job: string) {
  return useJobCommand((request: { pid?: number; seconds: number }) => post(['jobs', job, 'profiles'], request));
}

export function useAuto(job: string) {
  return useJobCommand((on: boolean) => post(['jobs', job, 'auto'], { on }));
}

export function useRemoveJobs(onRemoved: (removal: Removal) => unknown) {
  return useCommand({
    mutationFn: (jobs: string[]) => postFor(['jobs', 'remove'], { jobs }),
    // Not an option of `mutate`, since a removed job's page may be gone before the answer comes.
    onSuccess: (removal) => void onRemoved(removal),
  });
}
