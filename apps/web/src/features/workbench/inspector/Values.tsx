import { TextInput } from '@mantine/core';
import type { Inspection, RuleLanguage, RuleView } from '@scansion/protocol';
import { IconCheck, IconQuestionMark, IconSearch, IconX } from '@tabler/icons-react';
import { useState } from 'react';
import { Quiet } from '../../../ui/Panel.tsx';
import { Tag } from '../../../ui/Tag.tsx';
import { useUrlState } from '../../../ui/useUrlState.ts';
import { findVariable, formatUnit, formatValue } from '../vocabulary.ts';
import styles from './inspector.module.css';

const PART_LOOKS = {
  true: { tone: 'good', icon: IconCheck, label: 'true' },
  false: { tone: 'critical', icon: IconX, label: 'false' },
  null: { tone: 'warning', icon: IconQuestionMark, label: 'no data' },
} as const;

export function Parts({ parts }: Pick<RuleView, 'parts'>) {
  return (
    <ul className={styles.parts} aria-label="The parts of when">
      {parts.map(({ text, holds }, index) => {
        const { label, ...look } = PART_LOOKS[`${holds}`];
        return (
          <li key={index}>
            <code>{text}</code>
            <Tag {...look}>{label}</Tag>
          </li>
        );
      })}
    </ul>
  );
}

export function Values({ values, language }: Pick<RuleView, 'values'> & { language: RuleLanguage }) {
  return (
    <dl className={styles.values}>
      {values.map(({ name, kind, value, unit }) => (
        <div key={kind + name} title={findVariable(language, name)?.meaning}>
          <dt>
            {kind === 'let' && !findVariable(language, name) && <small>let </small>}
            <code data-kind={kind}>{name}</code>
          </dt>
          <dd data-missing={value === null || undefined}>
            {formatValue(value)}
            <small>{formatUnit(value, unit)}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Those that the rule does not read. The ones with a value come first. */
export function OtherVariables({ inspection, language }: { inspection: Inspection; language: RuleLanguage }) {
  const [params, change] = useUrlState();
  const [search, setSearch] = useState('');
  const isOpen = params.has('variables');
  const known = language.variables.map(({ name }) => name).filter((name) => !name.endsWith('.*'));
  const names = [...new Set([...Object.keys(inspection.variables).sort(), ...known])].filter(
    (name) => !inspection.view?.values.some((read) => read.name === name),
  );
  const values = names.flatMap((name) => {
    const { unit = null, meaning = '' } = findVariable(language, name) ?? {};
    if (!`${name} ${meaning}`.toLowerCase().includes(search.trim().toLowerCase())) return [];
    return { name, unit, kind: 'variable' as const, value: inspection.variables[name] ?? null };
  });
  return (
    <details
      className={styles.others}
      open={isOpen}
      onToggle={({ currentTarget: { open } }) =>
        open !== isOpen && change({ variables: open ? 'all' : undefined }, { replace: true })
      }
    >
      <summary>All other variables ({names.length})</summary>
      {isOpen && (
        <>
          <TextInput
            type="search"
            size="xs"
            my={8}
            aria-label="Find a variable"
            placeholder="Name or meaning"
            leftSection={<IconSearch size={14} />}
            value={search}
            onChange={(event) => setSearch(event.currentTarget.value)}
          />
          {values.length > 0 ? <Values values={values} language={language} /> : <Quiet>No variable matches.</Quiet>}
        </>
      )}
    </details>
  );
}
