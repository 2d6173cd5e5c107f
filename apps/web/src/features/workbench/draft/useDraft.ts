import { useWindowEvent } from '@mantine/hooks';
import type { RuleDetail } from '@scansion/protocol';
import { useRef, useState } from 'react';
import { useCanOperate } from '../../../api/identity.ts';
import { combine } from './merge.ts';
import { type Draft, type Drafts, loadDrafts, NO_DRAFTS, storeDrafts, withAside } from './storage.ts';

const startedFrom = (rule: RuleDetail, text: string): Draft | null =>
  text === rule.text ? null : { text, base: rule.version, baseText: rule.text };

/** The text in the editor. With no draft open, it follows the saved rule, or else is the template. */
export function useDraft(name: string, saved: RuleDetail | null, template: string) {
  const canOperate = useCanOperate();
  const [drafts, setDrafts] = useState(() => (canOperate ? loadDrafts(name) : NO_DRAFTS));
  const [isStored, setStored] = useState(true);
  // A request may end after more has been typed, and must then start from that.
  const latest = useRef(drafts);
  function change(changes: Partial<Drafts>) {
    latest.current = { ...latest.current, ...changes };
    setDrafts(latest.current);
    setStored(storeDrafts(name, latest.current));
  }
  useWindowEvent(
    'beforeunload',
    (event) => !isStored && (drafts.open || drafts.aside.length > 0) && event.preventDefault(),
  );

  const start = { base: saved?.version ?? null, baseText: saved?.text ?? template };
  const open = drafts.open?.text === start.baseText ? null : drafts.open;
  // Later versions that end at the same text have nothing to lose.
  const { base, baseText } = open && open.baseText !== saved?.text ? open : start;
  const asideBut = (draft: Draft) => drafts.aside.filter((other) => other !== draft);
  return {
    text: open?.text ?? start.baseText,
    base,
    baseText,
    isEdited: open !== null,
    isBehind: base !== start.base,
    isStored,
    aside: drafts.aside,
    // The editor ends lines with LF, and an imported rule may not.
    edit: (text: string) =>
      change({ open: text === start.baseText.replaceAll('\r\n', '\n') ? null : { text, base, baseText } }),
    latestText: () => latest.current.open?.text ?? start.baseText,
    setAside: () => change({ open: null, aside: withAside(latest.current.aside, latest.current.open) }),
    bringBack: (draft: Draft) => change({ open: draft, aside: withAside(asideBut(draft), open) }),
    forget: (draft: Draft) => change({ aside: asideBut(draft) }),
    /** Makes this text a draft of the given version. */
    rebase: (rule: RuleDetail, text: string) => change({ open: startedFrom(rule, text) }),
    /** Takes in a version that this page made, such as a change of mode. */
    follow(rule: RuleDetail) {
      const draft = latest.current.open;
      const text = draft && draft.base === base && base === start.base && combine(baseText, draft.text, rule.text);
      if (text) change({ open: startedFrom(rule, text) });
    },
    /** What was typed while the save was under way stays a draft, of the rule that was saved. */
    settle(rule: RuleDetail, sent: string, savedName: string) {
      const typed = latest.current.open?.text ?? sent;
      const rest = typed === sent ? null : startedFrom(rule, typed);
      change({ open: savedName === name ? rest : null });
      if (!rest || savedName === name) return;
      const theirs = loadDrafts(savedName);
      storeDrafts(savedName, { open: rest, aside: withAside(theirs.aside, theirs.open) });
    },
  };
}

export type DraftState = ReturnType<typeof useDraft>;
