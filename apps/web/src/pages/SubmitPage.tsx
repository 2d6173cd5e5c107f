import { VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { useCanOperate } from '../api/identity.ts';
import { MatchPanel } from '../features/match/MatchPanel.tsx';
import { DryRun } from '../features/submit/DryRun.tsx';
import { SubmitForm } from '../features/submit/SubmitForm.tsx';
import { useSubmission } from '../features/submit/useSubmission.ts';
import { AnswerCard } from '../ui/AnswerCard.tsx';
import { Quiet } from '../ui/Panel.tsx';
import { OperatorsOnly } from './DeadEnds.tsx';
import styles from './PoolPages.module.css';

function Submitting() {
  const submission = useSubmission();
  const { trial, isRefused } = submission;
  return (
    <div className={styles.submit}>
      <VisuallyHidden component="h1">Send a job to the pool</VisuallyHidden>
      <SubmitForm submission={submission} />
      <div className={styles.column}>
        {trial ? (
          <>
            <DryRun trial={trial} />
            <MatchPanel match={trial.match} />
          </>
        ) : (
          <AnswerCard
            label="Dry run"
            tone="plain"
            text={
              isRefused
                ? 'The job cannot be submitted yet. The form says why.'
                : 'Give a command, and see where it would go.'
            }
            under={
              <Quiet>
                Nothing runs until you submit it. Cores and memory that you leave out come from earlier runs.
              </Quiet>
            }
          />
        )}
      </div>
    </div>
  );
}

export function SubmitPage() {
  useDocumentTitle('Submit · Scansion');
  return useCanOperate() ? <Submitting /> : <OperatorsOnly deed="submit jobs" />;
}
