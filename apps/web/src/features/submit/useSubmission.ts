import { useDebouncedValue } from '@mantine/hooks';
import { useMemo } from 'react';
import { useNavigate } from 'react-router';
import { create } from 'zustand';
import { useDryRun, useSubmit } from '../../api/poolCommands.ts';
import { jobRoute } from '../../api/urls.ts';
import { useUrlState } from '../../ui/useUrlState.ts';
import { BLANK_FIELDS, type Draft, faultIn, isBegun, requestOf, type Source } from './draft.ts';

const TYPING_MS = 350;
export const BLANK_DRAFT: Draft = { ...BLANK_FIELDS, auto: false, file: '', on: 'pool', slurm: {} };

/** It outlives the page, for a look at a host or a second job. It stays out of the address: a command may hold a secret. */
const useDraft = create<Draft>(() => BLANK_DRAFT);

export function useSubmission() {
  const [params] = useUrlState();
  const navigate = useNavigate();
  const source: Source = params.get('from') === 'file' ? 'file' : 'form';
  const draft = useDraft();
  const request = useMemo(() => requestOf(draft, source), [draft, source]);
  const [settled] = useDebouncedValue(isBegun(draft, source) ? request : null, TYPING_MS);
  const dryRun = useDryRun(settled);
  const submit = useSubmit();
  // A refusal is of the text that was sent, and goes once that is edited.
  const error = (submit.variables === request && submit.error) || (settled === request && dryRun.error) || null;
  return {
    source,
    draft,
    edit: (changes: Partial<Draft>) => useDraft.setState(changes),
    trial: dryRun.error ? undefined : dryRun.data,
    isRefused: dryRun.error !== null,
    fault: error && faultIn(error),
    lastRefusal: submit.error,
    // The form is still there while the job's page loads.
    isSending: submit.isPending || submit.isSuccess,
    send: () => submit.mutate(request, { onSuccess: ({ id }) => id && navigate(jobRoute(id)) }),
  };
}

export type Submission = ReturnType<typeof useSubmission>;
