import { Refusal, type RuleCheck, type RuleDetail } from '@scansion/protocol';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { checkDraft } from '../../../api/ruleDrafts.ts';
import { reloadRule, saveRule } from '../../../api/rules.ts';
import { ruleRoute } from '../../../api/urls.ts';
import { useCommand } from '../../../api/useCommand.ts';
import type { DraftState } from './useDraft.ts';

type Outcome =
  | { kind: 'saved'; rule: RuleDetail }
  | { kind: 'faulty'; check: RuleCheck }
  /** `rival` is null if the rule was removed. */
  | { kind: 'conflict'; rival: RuleDetail | null };

interface Attempt {
  text: string;
  note: string;
  /** The version to save over, for the id that the text turns out to have. */
  baseOf: (id: string) => number | null;
}

async function attempt({ text, note, baseOf }: Attempt): Promise<Outcome> {
  const check = await checkDraft(text);
  const { id } = check;
  if (id === null || check.tests.some(({ fault }) => fault)) return { kind: 'faulty', check };
  try {
    return { kind: 'saved', rule: await saveRule(id, { text, base: baseOf(id), note: note.trim() || undefined }) };
  } catch (error) {
    if (error instanceof Refusal && error.code === 'conflict') return { kind: 'conflict', rival: await reloadRule(id) };
    throw error;
  }
}

/** A text whose id was changed is saved as a rule of that id, and the page moves to it. */
export function useSaving(pageId: string | null, draft: DraftState, onFault: (check: RuleCheck) => void) {
  const navigate = useNavigate();
  const [note, setNote] = useState('');
  const [conflict, setConflict] = useState<{ rival: RuleDetail | null } | null>(null);
  const saving = useCommand({ mutationFn: attempt });

  function conclude(outcome: Outcome, { text }: Attempt) {
    setConflict(outcome.kind === 'conflict' ? outcome : null);
    if (outcome.kind === 'faulty') onFault(outcome.check);
    if (outcome.kind !== 'saved') return;
    const { id } = outcome.rule;
    setNote('');
    draft.settle(outcome.rule, text, id);
    if (id === pageId) return;
    const { template: _, saved: __, ...state } = Object.fromEntries(new URLSearchParams(window.location.search));
    navigate(ruleRoute(id, state), { replace: pageId === null });
  }
  function send(baseOf: Attempt['baseOf']) {
    saving.mutate({ text: draft.text, note, baseOf }, { onSuccess: conclude });
  }

  // What became of a text is no news once that is edited.
  const isCurrent = saving.variables?.text === draft.text;
  return {
    note,
    setNote,
    conflict,
    setConflict,
    isPending: saving.isPending,
    isRefused: isCurrent && saving.data?.kind === 'faulty',
    savedVersion: saving.data?.kind === 'saved' ? saving.data.rule.version : undefined,
    error: isCurrent ? saving.error : null,
    save: () => send((id) => (id === pageId ? draft.base : null)),
    saveOver: (rival: RuleDetail | null) => send((id) => (id === rival?.id ? rival.version : null)),
  };
}

export type Saving = ReturnType<typeof useSaving>;
