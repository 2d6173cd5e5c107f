import type { TuneRequest } from '@scansion/protocol';
import { useMutation } from '@tanstack/react-query';
import { post } from './request.ts';

export function useTune(job: string) {
  return useMutation({ mutationFn: (request: TuneRequest) => post(['jobs', job, 'actions'], request) });
}

export function useUndo(job: string) {
  return useMutation({ mutationFn: (action: number) => post(['jobs', job, 'actions', action, 'undo']) });
}

export function useControl(job: string) {
  return useMutation({ mutationFn: (verb: 'pause' | 'continue' | 'cancel') => post(['jobs', job, verb]) });
}

export function useTakeProfile(job: string) {
  return useMutation({
    mutationFn: (request: { pid?: number; seconds: number }) => post(['jobs', job, 'profiles'], request),
  });
}

export function useAuto(job: string) {
  return useMutation({ mutationFn: (on: boolean) => post(['jobs', job, 'auto'], { on }) });
}
