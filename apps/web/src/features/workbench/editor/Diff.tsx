import { unifiedMergeView } from '@codemirror/merge';
import { EditorState } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { useEffect, useRef } from 'react';
import { Quiet } from '../../../ui/Panel.tsx';
import styles from './editor.module.css';
import { ruleSyntax } from './syntax.ts';

interface Side {
  name: string;
  text: string;
}

export function Diff({ before, after }: { before: Side; after: Side }) {
  const parent = useRef<HTMLDivElement>(null);
  const label = `Changes from ${before.name} to ${after.name}`;
  useEffect(() => {
    if (!parent.current) return;
    const view = new EditorView({
      parent: parent.current,
      doc: after.text,
      extensions: [
        ruleSyntax,
        EditorState.readOnly.of(true),
        EditorView.editable.of(false),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        unifiedMergeView({
          original: before.text,
          mergeControls: false,
          gutter: false,
          syntaxHighlightDeletions: false,
          collapseUnchanged: { margin: 2, minSize: 3 },
        }),
      ],
    });
    return () => view.destroy();
  }, [before.text, after.text, label]);
  if (before.text === after.text) {
    return (
      <Quiet>
        The text is the same in {before.name} and {after.name}.
      </Quiet>
    );
  }
  return (
    <figure className={styles.diff}>
      <figcaption>
        <del>− {before.name}</del> <ins>+ {after.name}</ins>
      </figcaption>
      <div ref={parent} className={styles.code} />
    </figure>
  );
}
