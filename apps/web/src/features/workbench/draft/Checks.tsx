import { formatCount, type RuleCheck } from '@scansion/protocol';
import { Tag, TONE_ICONS, type Tone } from '../../../ui/Tag.tsx';
import styles from './draft.module.css';

type GoTo = (line: number, column?: number) => void;

function summaryOf({ problems, tests }: RuleCheck): [Tone, string] {
  if (problems.length > 0) return ['critical', formatCount(problems.length, 'problem')];
  const failing = tests.filter(({ fault }) => fault).length;
  if (failing > 0) return ['warning', `${failing} of ${formatCount(tests.length, 'test')} failing`];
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

interface Entry {
  tone: Tone;
  line: number;
  column?: number;
  text: string;
}

function Entries({ label, entries, goTo }: { label: string; entries: Entry[]; goTo: GoTo }) {
  return (
    <ul className={styles.checks} aria-label={label}>
      {entries.map(({ tone, line, column, text }, index) => {
        const Shape = TONE_ICONS[tone];
        return (
          <li key={index} data-tone={tone}>
            <button type="button" onClick={() => goTo(line, column)}>
              <Shape size={15} aria-hidden />
              <span>{text}</span>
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

/** What is wrong is in plain sight, and what passes is a click away. Each entry leads to its place in the text. */
export function Checks({ check: { problems, tests }, goTo }: { check: RuleCheck; goTo: GoTo }) {
  const faults: Entry[] = [
    ...problems.map(({ message, line, column }) => ({ tone: 'critical' as const, line, column, text: message })),
    ...tests.flatMap(({ name, line, fault }) =>
      fault ? { tone: 'warning' as const, line, text: `The test “${name}” fails. ${fault}` } : [],
    ),
  ];
  const passing = tests.flatMap(({ name, line, fault }) => (fault ? [] : { tone: 'good' as const, line, text: name }));
  return (
    <>
      {faults.length > 0 && <Entries label="Problems" entries={faults} goTo={goTo} />}
      {passing.length > 0 && (
        <details className={styles.passing}>
          <summary>{formatCount(passing.length, 'passing test')}</summary>
          <Entries label="Passing tests" entries={passing} goTo={goTo} />
        </details>
      )}
    </>
  );
}
