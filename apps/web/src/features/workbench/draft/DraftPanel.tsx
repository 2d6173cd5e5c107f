import { Button, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { LIMITS, type RuleDetail } from '@scansion/protocol';
import { IconDeviceFloppy, IconPencil } from '@tabler/icons-react';
import type { FormEvent, RefObject } from 'react';
import { useCanOperate } from '../../../api/identity.ts';
import type { Checked } from '../../../api/ruleDrafts.ts';
import { Refused } from '../../../ui/Notice.tsx';
import { Panel, Quiet } from '../../../ui/Panel.tsx';
import { Tag } from '../../../ui/Tag.tsx';
import { Editor, type EditorHandle } from '../editor/Editor.tsx';
import type { Knowledge } from '../editor/hints.ts';
import { CheckTag, Faults } from './Checks.tsx';
import { Conflict } from './Conflict.tsx';
import { DraftNotices } from './DraftNotices.tsx';
import styles from './draft.module.css';
import type { DraftState } from './useDraft.ts';
import { useSaving } from './useSaving.ts';

interface Props {
  pageId: string | null;
  saved: RuleDetail | null;
  draft: DraftState;
  check: Checked | undefined;
  checkError: Error | null;
  knowledge: Knowledge;
  editor: RefObject<EditorHandle | null>;
}

function standing(saved: RuleDetail | null, isJustSaved: boolean): string {
  if (!saved) return 'Not saved yet.';
  if (isJustSaved) return `Saved as version ${saved.version}, and in force.`;
  return saved.version === 0 ? 'The shipped rule is in force.' : `Version ${saved.version} is in force.`;
}

export function DraftPanel({ pageId, saved, draft, check, checkError, knowledge, editor }: Props) {
  const canOperate = useCanOperate();
  const goTo = (line: number, column?: number) => editor.current?.goTo(line, column);
  const saving = useSaving(pageId, draft, ({ problems: [problem], tests }) =>
    goTo(problem?.line ?? tests.find(({ fault }) => fault)?.line ?? 1, problem?.column),
  );
  const canSave = canOperate && (draft.isEdited || !saved);
  const save = () => canSave && !saving.conflict && saving.save();
  useHotkeys([['mod+S', save]], [], true);
  function submit(event: FormEvent) {
    event.preventDefault();
    save();
  }
  const otherId = pageId !== null && check?.id !== pageId && check?.id;
  const state = (
    <span role="status" className={styles.state} aria-busy={check?.text !== draft.text}>
      {standing(saved, saving.savedVersion === saved?.version && !draft.isEdited)}
      {draft.isEdited && (
        <Tag tone="info" icon={IconPencil}>
          Unsaved draft
        </Tag>
      )}
      {check && <CheckTag check={check} />}
    </span>
  );
  return (
    <Panel title="Rule" aside={state}>
      <Editor
        ref={editor}
        text={draft.text}
        check={check}
        knowledge={knowledge}
        isReadOnly={!canOperate}
        onChange={draft.edit}
      />
      {canOperate ? (
        <form className={styles.save} onSubmit={submit}>
          <small>
            <kbd>Ctrl</kbd> <kbd>Space</kbd> completes, <kbd>Ctrl</kbd> <kbd>S</kbd> saves
          </small>
          <TextInput
            aria-label="Note for this version"
            placeholder="Note for this version (optional)"
            maxLength={LIMITS.textLength}
            value={saving.note}
            onChange={(event) => saving.setNote(event.currentTarget.value)}
          />
          <Button variant="default" disabled={!draft.isEdited} onClick={draft.setAside}>
            Discard
          </Button>
          <Button
            type="submit"
            disabled={!canSave}
            loading={saving.isPending}
            leftSection={<IconDeviceFloppy size={16} />}
          >
            {otherId ? 'Save as a new rule' : 'Save'}
          </Button>
        </form>
      ) : (
        <Quiet>
          You are signed in to view only. You can inspect and replay this rule, and an operator can edit it.
        </Quiet>
      )}
      <DraftNotices saved={saved} draft={draft} saving={saving} />
      {!saving.error && <Refused error={checkError} />}
      {check && <Faults check={check} goTo={goTo} />}
      {saving.conflict && <Conflict pageId={pageId} rival={saving.conflict.rival} draft={draft} saving={saving} />}
    </Panel>
  );
}
