// A figure's name, which explains itself to a pointer, a finger and the keyboard.
import { type ComponentType, createContext, memo, type ReactNode, useContext } from 'react';
import { MEANINGS, type TermName } from './meanings.ts';

export interface ExplainedProps {
  label: string;
  /** Each is a line of its own. A pair is a name and what it means. */
  lines: (string | [string, string])[];
}

/** With no script, as in a report, the browser's own tooltip does it. */
function Titled({ label, lines }: ExplainedProps): ReactNode {
  return <span title={lines.map((line) => [line].flat().join(': ')).join('\n')}>{label}</span>;
}

export const Explainer = createContext<ComponentType<ExplainedProps>>(Titled);

export function Explained(props: ExplainedProps) {
  const Shown = useContext(Explainer);
  return props.lines.length > 0 ? <Shown {...props} /> : props.label;
}

/** `label` is for a place where a shorter name is clear. */
export const Term = memo(function Term({ name, label = name }: { name: TermName; label?: string }) {
  return <Explained label={label} lines={[MEANINGS[name]]} />;
});
