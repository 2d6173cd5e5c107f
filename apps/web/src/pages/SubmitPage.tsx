import { VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { useCanOperate } from '../api/identity.ts';
import { MatchPanel } from '../features/match/MatchPanel.tsx';
import { DryRun } from '../features/submit/DryRun.tsx';
import { SubmitForm } from '../features/submit/SubmitForm.tsx';
import { useSubmission } from '../features/submit/useSubmission.ts';
import { AnswerCard } from '../ui/AnswerCard.tsx';
import { CommandLine, Empty } from '../ui/Empty.tsx';
import { Quiet } from '../ui/Panel.tsx';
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
  if (useCanOperate()) return <Submitting />;
  return (
    <Empty level={1} title="Only an operator can submit jobs">
      <p>You are signed in to view only. On the machine that runs the server, this signs you in as its operator:</p>
      <CommandLine command="scansion open" />
    </Empty>
  );
}
