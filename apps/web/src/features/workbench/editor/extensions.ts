import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { type Diagnostic, lintGutter, nextDiagnostic } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState, type Extension, type Text } from '@codemirror/state';
import { EditorView, highlightActiveLine, highlightSpecialChars, hoverTooltip, keymap } from '@codemirror/view';
import type { RuleCheck, RuleProblem } from '@scansion/protocol';
import { complete } from './completion.ts';
import {
  argumentHint,
  functionHint,
  type Hint,
  hintCard,
  type Knowledge,
  keyHint,
  letHint,
  variableHint,
} from './hints.ts';
import { around, type Range } from './outline.ts';
import { reading, ruleSyntax } from './syntax.ts';

function hintAt(state: EditorState, position: number, knowledge: Knowledge): [Range, Hint | undefined] | null {
  const { tokens, scalars, lets, argument } = state.field(reading);
  const token = around(
    tokens.filter(({ kind }) => kind === 'name' || kind === 'function'),
    position,
  );
  if (token?.kind === 'function') return [token, functionHint(knowledge, token.text)];
  if (token && token.text === argument) return [token, argumentHint(argument)];
  if (token) return [token, (lets.includes(token.text) ? letHint : variableHint)(knowledge, token.text)];
  const key = around(scalars, position);
  if (key?.role !== 'key') return null;
  const name = state.sliceDoc(key.from, key.to);
  if (key.path === `let.${name}`) return [key, letHint(knowledge, name)];
  return [key, key.path === `tests.given.${name}` ? variableHint(knowledge, name) : keyHint(knowledge, key.path)];
}

/** `know` is asked each time, since the job's values move. */
export function editing(know: () => Knowledge, isReadOnly: boolean): Extension {
  return [
    ruleSyntax,
    EditorState.readOnly.of(isReadOnly),
    EditorView.contentAttributes.of({ 'aria-label': 'The rule’s text', tabindex: '0' }),
    history(),
    highlightActiveLine(),
    highlightSpecialChars(),
    bracketMatching(),
    closeBrackets(),
    lintGutter(),
    autocompletion({ override: [(context) => complete(context, know())], icons: false }),
    hoverTooltip(
      ({ state }, position) => {
        const [range, hint] = hintAt(state, position, know()) ?? [];
        return range && hint ? { pos: range.from, end: range.to, create: () => ({ dom: hintCard(hint) }) } : null;
      },
      { hideOnChange: true },
    ),
    // Tab leaves the editor unless it has a completion to take, so the keyboard is never trapped.
    keymap.of([
      { key: 'Tab', run: acceptCompletion },
      { key: 'F8', run: nextDiagnostic },
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
    ]),
  ];
}

export function offsetOf(doc: Text, line: number, column: number): number {
  const { from, to } = doc.line(Math.min(Math.max(1, line), doc.lines));
  return line > doc.lines ? to : Math.min(to, from + Math.max(0, column - 1));
}

export function diagnosticsOf(doc: Text, { problems, warnings = [], tests }: RuleCheck): Diagnostic[] {
  const mark = (severity: Diagnostic['severity'], { message, line, column, endLine, endColumn }: RuleProblem) => {
    const from = offsetOf(doc, line, column);
    return { severity, message, from, to: Math.max(from, offsetOf(doc, endLine, endColumn)) };
  };
  const failing = tests.flatMap(({ line, fault }): Diagnostic[] => {
    const { from, to, text } = doc.lineAt(offsetOf(doc, line, 1));
    return fault ? [{ severity: 'warning', message: fault, from: from + Math.max(0, text.search(/\S/)), to }] : [];
  });
  return [...problems.map((one) => mark('error', one)), ...warnings.map((one) => mark('warning', one)), ...failing];
}
