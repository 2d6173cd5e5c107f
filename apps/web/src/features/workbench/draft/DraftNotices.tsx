import type { RuleDetail } from '@scansion/protocol';
import { Notice, Refused } from '../../../ui/Notice.tsx';
import { WhoSaved } from './Conflict.tsx';
import styles from './draft.module.css';
import type { Draft } from './storage.ts';
import type { DraftState } from './useDraft.ts';
import type { Saving } from './useSaving.ts';

const EXCERPT_LENGTH = 60;

/** Tells one draft from another. */
function firstChange({ text, baseText }: Draft): string {
  const before = new Set(baseText.split('\n').map((line) => line.trim()));
  const added =
    text
      .split('\n')
      .map((line) => line.trim())
      .find((line) => line && !before.has(line)) ?? '(no new line)';
  return added.length > EXCERPT_LENGTH ? `${added.slice(0, EXCERPT_LENGTH)}…` : added;
}

function Choice({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <button type="button" className={styles.choice} onClick={onClick}>
      {children}
    </button>
  );
}

export function DraftNotices({
  saved,
  draft,
  saving,
}: {
  saved: RuleDetail | null;
  draft: DraftState;
  saving: Saving;
}) {
  return (
    <>
      <Refused error={saving.error} />
      {saving.isRefused && (
        <Notice tone="critical">
          <strong>Not saved.</strong> Fix what is listed here first. {saved && 'The saved rule stays in force.'}
        </Notice>
      )}
      {draft.isBehind && !saving.isPending && (
        <Notice tone="warning">
          {saved ? <WhoSaved rule={saved} /> : 'This rule has been removed.'} Your draft started from version{' '}
          {draft.base ?? 0}. {saved && <Choice onClick={() => saving.setConflict({ rival: saved })}>Compare</Choice>}
        </Notice>
      )}
      {draft.aside.map((aside) => (
        <Notice key={aside.text} tone="plain">
          An earlier draft is set aside: <code className={styles.excerpt}>{firstChange(aside)}</code>{' '}
          <Choice onClick={() => draft.bringBack(aside)}>Bring it back</Choice>{' '}
          <Choice onClick={() => draft.forget(aside)}>Forget it</Choice>
        </Notice>
      ))}
      {draft.isEdited && !draft.isStored && (
        <Notice tone="warning">This browser’s storage is full or off, so a reload would lose the draft.</Notice>
      )}
    </>
  );
}
