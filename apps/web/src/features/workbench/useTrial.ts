import { useDebouncedValue } from '@mantine/hooks';
import { useMemo, useState } from 'react';
import { useChosenJob } from '../../api/jobData.ts';
import { useCheck, useInspection } from '../../api/ruleDrafts.ts';
import { useUrlState } from '../../ui/useUrlState.ts';
import { valueAt } from './editor/outline.ts';

const TYPING_MS = 250;
/** A held arrow key passes many moments. */
const STEPPING_MS = 80;

function parseMoment(text: string | null): number | undefined {
  return text && Number(text) >= 0 && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** Checks the text as it is typed, and tries it on the job and the moment that the address names. */
export function useTrial(text: string) {
  const [params] = useUrlState();
  const [settled] = useDebouncedValue(text, TYPING_MS);
  const check = useCheck(settled);
  // Half-typed text is mostly wrong, and the values beside it should not come and go.
  const [validText, setValidText] = useState<string | null>(null);
  if (check.data?.id && check.data.text !== validText) setValidText(check.data.text);
  const wait = useMemo(() => valueAt(validText ?? '', 'for'), [validText]);

  const chosen = useChosenJob(params.get('job') || null);
  const job = chosen.data;
  const atSeconds = parseMoment(params.get('at'));
  const [settledSeconds] = useDebouncedValue(atSeconds, STEPPING_MS);
  const isReady = job && !chosen.isPlaceholderData && !check.isPending;
  const moment = isReady ? { text: validText ?? '', job: job.id, atSeconds: settledSeconds } : null;
  const inspection = useInspection(moment, job?.state === 'running');
  return {
    check: check.data,
    checkError: check.error,
    validText,
    wait: wait && Number.parseFloat(wait) > 0 ? wait : undefined,
    isValid: validText === text,
    isOfEarlierText: validText !== null && !check.data?.id,
    /** The last answer stays on show until the next one comes. */
    isAnswered: atSeconds === settledSeconds && !inspection.isPlaceholderData,
    job,
    atSeconds,
    inspection: job && inspection.data?.job === job.id ? inspection.data : undefined,
    error: chosen.error ?? inspection.error,
  };
}
