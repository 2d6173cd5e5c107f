import { Button } from '@mantine/core';
import type { RuleDetail } from '@scansion/protocol';
import { IconRestore, IconTrash } from '@tabler/icons-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useCanOperate } from '../../api/identity.ts';
import { reloadRule, useRemoveRule } from '../../api/rules.ts';
import { Confirmation } from '../../ui/Confirmation.tsx';
import { ModeMenu } from '../../ui/ModeMenu.tsx';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { HealthTag, OriginTag } from '../../ui/RuleTags.tsx';
import type { DraftState } from './draft/useDraft.ts';
import { Diff } from './editor/Diff.tsx';
import styles from './workbench.module.css';

function Removal({ rule, draft }: { rule: RuleDetail; draft: DraftState }) {
  const navigate = useNavigate();
  const [isAsking, setAsking] = useState(false);
  const removal = useRemoveRule(rule);
  const { builtInText, text, id, version } = rule;
  const isReset = builtInText !== null;
  async function removed() {
    draft.setAside();
    if (isReset) await reloadRule(id);
    else await navigate('/rules');
  }
  return (
    <>
      <Button
        variant="default"
        size="xs"
        leftSection={isReset ? <IconRestore size={15} /> : <IconTrash size={15} />}
        loading={removal.isPending}
        onClick={() => setAsking(true)}
      >
        {isReset ? 'Reset' : 'Remove'}
      </Button>
      <Refused error={removal.error} />
      <Confirmation
        opened={isAsking}
        question={isReset ? `Reset ${id} to the built-in rule?` : `Remove ${id}?`}
        effect={
          isReset
            ? `Running jobs get the shipped text at once. Version ${version} stays among the versions.`
            : 'It stops running on every job at once. Its versions are kept, and show under a new rule of this id.'
        }
        no="Keep it"
        yes={isReset ? 'Reset the rule' : 'Remove the rule'}
        colour={isReset ? undefined : 'red.9'}
        onClose={() => setAsking(false)}
        onConfirm={() => removal.mutate(undefined, { onSuccess: removed })}
      >
        {isReset && (
          <Diff before={{ name: `version ${version}`, text }} after={{ name: 'as shipped', text: builtInText }} />
        )}
      </Confirmation>
    </>
  );
}

export function RuleHeader({ title, saved, draft }: { title: string; saved: RuleDetail | null; draft: DraftState }) {
  const canOperate = useCanOperate();
  return (
    <section className={styles.header} aria-label="The saved rule">
      <div className={styles.identity}>
        <Link to="/rules">Rules</Link>
        <h1>{title}</h1>
        {saved && (
          <>
            <OriginTag rule={saved} />
            <HealthTag rule={saved} />
          </>
        )}
      </div>
      {saved && (
        <div className={styles.controls}>
          <ModeMenu rule={saved} onSaved={draft.follow} />
          {canOperate && saved.origin !== 'built-in' && <Removal rule={saved} draft={draft} />}
        </div>
      )}
      {saved?.health.state === 'broken' && <Notice tone="critical">{saved.health.note}</Notice>}
    </section>
  );
}
