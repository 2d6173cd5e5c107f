import type { JobSummary, RuleDetail, RuleLanguage } from '@scansion/protocol';
import { IconHistory, IconPlayerTrackPrev, IconReportAnalytics } from '@tabler/icons-react';
import { useEffect, useRef, useState } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { CHOSEN_ID } from '../../ui/ChoiceLink.tsx';
import { ViewTabs } from '../../ui/ViewTabs.tsx';
import { DraftPanel } from './draft/DraftPanel.tsx';
import { combine, editsBetween } from './draft/merge.ts';
import { useDraft } from './draft/useDraft.ts';
import type { EditorHandle } from './editor/Editor.tsx';
import { Record } from './history/Record.tsx';
import { Versions } from './history/Versions.tsx';
import { Capture } from './inspector/Capture.tsx';
import { Inspector } from './inspector/Inspector.tsx';
import { RuleHeader } from './RuleHeader.tsx';
import { ReplayPanel } from './replay/ReplayPanel.tsx';
import { useTrial } from './useTrial.ts';
import styles from './workbench.module.css';

interface Props {
  /** Null for a new rule. */
  id: string | null;
  /** What its draft is stored under. */
  draftName: string;
  saved: RuleDetail | null;
  template: string;
  patterns: JobSummary['pattern'][] | null;
  language: RuleLanguage;
}

export function Workbench({ id, draftName, saved, template, patterns, language }: Props) {
  const canOperate = useCanOperate();
  const editor = useRef<EditorHandle>(null);
  const draft = useDraft(draftName, saved, template);
  const trial = useTrial(draft.text);
  const { inspection, job, isOfEarlierText } = trial;

  // The editor has the new test only after a render, and can be sent to it then.
  const [added, setAdded] = useState<{ line: number }>();
  useEffect(() => added && editor.current?.goTo(added.line), [added]);
  function captured(before: string, after: string) {
    const text = combine(before, draft.latestText(), after);
    if (text === null) return;
    draft.edit(text);
    setAdded({ line: before.slice(0, editsBetween(before, after).at(-1)?.from).split('\n').length });
  }
  const capture = canOperate && inspection?.view && inspection.atSeconds !== null && (
    <Capture
      text={draft.text}
      job={inspection.job}
      atSeconds={inspection.atSeconds}
      isReady={trial.isValid && trial.isAnswered}
      onCaptured={captured}
    />
  );

  const replay = (
    <ReplayPanel
      text={trial.validText}
      isOfEarlierText={isOfEarlierText}
      savedVersion={saved?.version ?? null}
      job={job}
      atSeconds={trial.atSeconds}
      capture={capture}
    />
  );
  const history = saved && [
    {
      name: 'versions',
      label: 'Versions',
      Icon: IconHistory,
      view: <Versions rule={saved} onRestored={draft.setAside} />,
    },
    { name: 'record', label: 'Track record', Icon: IconReportAnalytics, view: <Record rule={saved} /> },
  ];
  return (
    <>
      <RuleHeader title={id ?? 'New rule'} saved={saved} draft={draft} />
      <div className={styles.bench}>
        <div className={styles.draft}>
          <DraftPanel
            pageId={id}
            saved={saved}
            draft={draft}
            check={trial.check}
            checkError={trial.checkError}
            knowledge={{ language, inspection }}
            editor={editor}
          />
        </div>
        <div id={CHOSEN_ID} tabIndex={-1} className={styles.side}>
          <Inspector
            job={job}
            patterns={patterns}
            inspection={inspection}
            error={trial.error}
            language={language}
            isOfEarlierText={isOfEarlierText}
            wait={trial.wait}
            capture={capture}
          />
        </div>
        <div className={styles.views}>
          <ViewTabs
            label="The rule’s past"
            views={[{ name: 'replay', label: 'Replay', Icon: IconPlayerTrackPrev, view: replay }, ...(history ?? [])]}
          />
        </div>
      </div>
    </>
  );
}
