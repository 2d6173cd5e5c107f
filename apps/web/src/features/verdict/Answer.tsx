import { isActive, type Job, stillHolds } from '@scansion/protocol';
import type { ReactNode } from 'react';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { EvidenceList } from '../../ui/EvidenceList.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { AccountFigure } from './AccountFigure.tsx';
import { Lead } from './Lead.tsx';
import { Offer } from './Offer.tsx';
import { Reruns } from './Reruns.tsx';
import { Trial } from './Trial.tsx';
import styles from './verdict.module.css';

/** What holds the job back, what to do about it, and how the last change went. */
export function Answer({ job, children }: { job: Job; children?: ReactNode }) {
  const [address, setAddress] = useUrlState();
  const latest = job.actions.toSorted((a, b) => a.id - b.id).at(-1);
  const grounds = job.findings.filter(
    (finding) => finding.evidence.length > 0 && (stillHolds(finding) || !isActive(job)),
  );
  const under = (
    <>
      <Lead job={job} />
      {grounds.length > 0 && (
        <details>
          <summary>Evidence</summary>
          {grounds.map(({ id, focus, summary, evidence }) => (
            <div key={id + focus} className={styles.ground}>
              {summary !== job.headline.text && <strong>{summary}</strong>}
              <EvidenceList evidence={evidence} />
            </div>
          ))}
        </details>
      )}
    </>
  );
  return (
    <AnswerCard label="Verdict" {...job.headline} under={under}>
      {/* Above the offer, so that a new one never takes the place where Undo was about to be pressed. */}
      {latest && <Trial key={latest.id} job={job.id} action={latest} undoable={job.undoable === latest.id} />}
      {job.recommendation && <Offer job={job.id} recommendation={job.recommendation} />}
      {children}
      <Reruns job={job} />
      {job.advice && <Notice tone="info">{job.advice}</Notice>}
      <AccountFigure job={job} open={address.get('class')} onOpen={(name) => setAddress({ class: name })} />
    </AnswerCard>
  );
}
