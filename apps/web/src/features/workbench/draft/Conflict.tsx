import { Button, Group, Stack } from '@mantine/core';
import type { RuleDetail } from '@scansion/protocol';
import { useMemo } from 'react';
import { Ago } from '../../../ui/Ago.tsx';
import { Dialog } from '../../../ui/Dialog.tsx';
import { Refused } from '../../../ui/Notice.tsx';
import { Quiet } from '../../../ui/Panel.tsx';
import { Diff } from '../editor/Diff.tsx';
import { combine } from './merge.ts';
import type { DraftState } from './useDraft.ts';
import type { Saving } from './useSaving.ts';

export function WhoSaved({ rule: { versions, version } }: { rule: RuleDetail }) {
  const [latest] = versions;
  if (!latest) return 'It is built in.';
  return (
    <>
      Version {version} was saved by <strong>{latest.author}</strong>, <Ago at={latest.savedAt} />
      {latest.note && ` (“${latest.note}”)`}.
    </>
  );
}

interface Props {
  pageId: string | null;
  rival: RuleDetail | null;
  draft: DraftState;
  saving: Saving;
}

export function Conflict({ pageId, rival, draft, saving }: Props) {
  const isSameRule = rival !== null && rival.id === pageId;
  const { baseText, text } = draft;
  const combined = useMemo(
    () => (isSameRule ? combine(baseText, text, rival.text) : null),
    [isSameRule, baseText, text, rival],
  );
  const close = () => saving.setConflict(null);
  const choose = (act: () => void) => () => {
    act();
    close();
  };
  const title = isSameRule
    ? 'This rule changed while you edited it'
    : rival
      ? `There is already a rule ${rival.id}`
      : 'This rule was removed while you edited it';
  return (
    <Dialog opened onClose={close} title={title} size={860}>
      <Stack gap={12}>
        <p>{rival && <WhoSaved rule={rival} />} Your draft is not saved yet.</p>
        {rival && (
          <>
            <Diff
              before={{ name: `version ${rival.version}`, text: rival.text }}
              after={{ name: 'your draft', text }}
            />
            <Quiet>
              If you save yours on top, version {rival.version} stays among the versions.{' '}
              {isSameRule
                ? 'If you take theirs, your draft is set aside, and you can bring it back.'
                : 'To have both, give yours another id.'}{' '}
              {combined !== null && 'You changed different lines, so the two can be combined in the editor.'}
            </Quiet>
          </>
        )}
        <Refused error={saving.error} />
        <Group justify="end" gap={8}>
          <Button variant="default" onClick={close} data-autofocus>
            Keep editing
          </Button>
          {isSameRule && (
            <Button variant="default" onClick={choose(draft.setAside)}>
              Take theirs
            </Button>
          )}
          <Button
            variant={combined === null ? 'filled' : 'default'}
            loading={saving.isPending}
            onClick={() => saving.saveOver(rival)}
          >
            {rival ? 'Save mine on top' : 'Save it again'}
          </Button>
          {rival && combined !== null && (
            <Button onClick={choose(() => draft.rebase(rival, combined))}>Combine both</Button>
          )}
        </Group>
      </Stack>
    </Dialog>
  );
}
