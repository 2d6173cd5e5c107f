import { formatCount, type RuleCheck } from '@scansion/protocol';
import { Tag, TONE_ICONS, type Tone } from '../../../ui/Tag.tsx';
import styles from './draft.module.css';

function summaryOf({ problems, warnings, tests }: RuleCheck): [Tone, string] {
  if (problems.length > 0) return ['critical', formatCount(problems.length, 'problem')];
  const failing = tests.filter(({ fault }) => fault).length;
  if (failing > 0) return ['warning', `${failing} of ${formatCount(tests.length, 'test')} failing`];
  if (warnings) return ['warning', formatCount(warnings.length, 'warning')];
  if (tests.length === 0) return ['good', 'Valid, with no tests'];
  return ['good', `Valid, ${formatCount(tests.length, 'test')} passing`];
}

export function CheckTag({ check }: { check: RuleCheck }) {
  const [tone, text] = summaryOf(check);
  return (
    <Tag tone={tone} icon={TONE_ICONS[tone]}>
      {text}
    </Tag>
  );
}

/** Each entry leads to its place in the text. */
export function Faults({ check, goTo }: { check: RuleCheck; goTo: (line: number, column?: number) => void }) {
  const faults: { tone: Tone; line: number; column?: number; message: string }[] = [
    ...check.problems.map((problem) => ({ ...problem, tone: 'critical' as const })),
    ...(check.warnings ?? []).map((warning) => ({ ...warning, tone: 'warning' as const })),
    ...check.tests.flatMap(({ name, line, fault }) =>
      fault ? { tone: 'warning' as const, line, message: `The test “${name}” fails: ${fault}` } : [],
    ),
  ];
  if (faults.length === 0) return null;
  return (
    <ul className={styles.checks} aria-label="Problems">
      {faults.map(({ tone, line, column, message }, index) => {
        const Shape = TONE_ICONS[tone];
        return (
          <li key={index} data-tone={tone}>
            <button type="button" onClick={() => goTo(line, column)}>
              <Shape size={15} aria-hidden />
              <span>{message}</span>
              <small>
                line {line}
                {column !== undefined && `, column ${column}`}
              </small>
            </button>
          </li>
        );
      })}
    </ul>
  );
}
