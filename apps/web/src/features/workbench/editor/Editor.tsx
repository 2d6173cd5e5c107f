import { isolateHistory } from '@codemirror/commands';
import { setDiagnostics } from '@codemirror/lint';
import { Annotation } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from 'react';
import type { Checked } from '../../../api/ruleDrafts.ts';
import { editsBetween } from '../draft/merge.ts';
import styles from './editor.module.css';
import { diagnosticsOf, editing, offsetOf } from './extensions.ts';
import type { Knowledge } from './hints.ts';

export interface EditorHandle {
  goTo(line: number, column?: number): void;
}

interface Props {
  text: string;
  check: Checked | undefined;
  knowledge: Knowledge;
  isReadOnly: boolean;
  onChange: (text: string) => void;
  ref: Ref<EditorHandle>;
}

const fromOutside = Annotation.define<true>();

/** A `text` that was not typed here, such as a restored version, arrives as one edit that can be undone. */
export function Editor({ text, check, knowledge, isReadOnly, onChange, ref }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useEffectEvent(() => ({ text, knowledge, onChange }));

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      const isTyped = docChanged && !transactions.some((each) => each.annotation(fromOutside));
      if (isTyped) latest().onChange(state.doc.toString());
    });
    const made = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest().text,
      extensions: [editing(() => latest().knowledge, isReadOnly), listener],
    });
    view.current = made;
    return () => made.destroy();
  }, [isReadOnly]);

  // Not in a passive effect, which could run after the next key and take it back.
  useLayoutEffect(() => {
    const state = view.current?.state;
    if (!state || state.doc.eq(state.toText(text))) return;
    view.current?.dispatch({
      changes: editsBetween(state.doc.toString(), state.toText(text).toString()),
      annotations: [fromOutside.of(true), isolateHistory.of('full')],
    });
  }, [text]);

  // Until the present text has its answer, the earlier marks move with the edits.
  useEffect(() => {
    const state = view.current?.state;
    if (state && check?.text === text) view.current?.dispatch(setDiagnostics(state, diagnosticsOf(state.doc, check)));
  }, [check, text]);

  useImperativeHandle(ref, () => ({
    goTo(line, column = 1) {
      if (!view.current) return;
      const anchor = offsetOf(view.current.state.doc, line, column);
      const effects = EditorView.scrollIntoView(anchor, { y: 'nearest', yMargin: 100 });
      view.current.dispatch({ selection: { anchor }, effects });
      view.current.focus();
    },
  }));

  return <div ref={parent} className={`${styles.code} ${styles.editor}`} />;
}
