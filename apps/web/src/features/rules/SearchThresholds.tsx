import { Button, Group, NumberInput } from '@mantine/core';
import { HYPOTHESES } from '@scansion/analysis/hypotheses';
import { format, type Thresholds } from '@scansion/protocol';
import { type FormEvent, useState } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { useSaveThresholds, useThresholds } from '../../api/rules.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import styles from './SearchThresholds.module.css';

const NAMES = HYPOTHESES.map(({ id }) => id);
const PERCENT = { min: 6, max: 99 };

const percentOf = (share = Number.NaN) => Number((share * 100).toFixed(4));
const isAllowed = (percent: number | string) => Number(percent) >= PERCENT.min && Number(percent) <= PERCENT.max;

function Form({ thresholds: { values, defaults, version } }: { thresholds: Thresholds }) {
  const canOperate = useCanOperate();
  const save = useSaveThresholds();
  // Only what was typed is held here, so another person's change to the rest is kept.
  const [typed, setTyped] = useState<Record<string, number | string>>({});
  const shown = (name: string) => typed[name] ?? percentOf(values[name]);
  const differing = (from: Thresholds['values']) => NAMES.filter((name) => shown(name) !== percentOf(from[name]));
  const isEdited = differing(values).length > 0;
  const store = (names: string[]) => {
    const chosen = Object.fromEntries(names.map((name) => [name, Number(shown(name)) / 100]));
    save.mutate({ values: chosen, base: version }, { onSuccess: () => setTyped({}) });
  };
  function submit(event: FormEvent) {
    event.preventDefault();
    if (NAMES.every((name) => isAllowed(shown(name)))) store(differing(defaults));
  }
  return (
    <form className={styles.form} onSubmit={submit}>
      <ul>
        {HYPOTHESES.map(({ id: name, statement }) => (
          <li key={name}>
            <div>
              <strong>{name}</strong>
              <small>{statement}</small>
            </div>
            <small>default {format(defaults[name], 'share')}</small>
            {canOperate ? (
              <NumberInput
                size="xs"
                aria-label={`Threshold of ${name}`}
                suffix="%"
                {...PERCENT}
                clampBehavior="none"
                hideControls
                value={shown(name)}
                error={!isAllowed(shown(name)) && `${PERCENT.min}% to ${PERCENT.max}%`}
                onChange={(percent) => {
                  setTyped({ ...typed, [name]: percent });
                  save.reset();
                }}
              />
            ) : (
              <strong>{format(values[name], 'share')}</strong>
            )}
          </li>
        ))}
      </ul>
      <Refused error={save.error} />
      {canOperate && (
        <Group gap={8} justify="end">
          <span role="status">{save.isSuccess && !isEdited && 'Saved, and in force on running jobs.'}</span>
          <Button
            variant="default"
            size="xs"
            disabled={!isEdited && differing(defaults).length === 0}
            onClick={() => store([])}
          >
            Reset to defaults
          </Button>
          <Button type="submit" size="xs" disabled={!isEdited} loading={save.isPending}>
            Save thresholds
          </Button>
        </Group>
      )}
    </form>
  );
}

export function SearchThresholds() {
  const { data, error } = useThresholds();
  return (
    <Panel title="The search’s thresholds">
      <Quiet>These findings need no rule. Each holds when it takes more than this share of a job’s time.</Quiet>
      {data ? <Form thresholds={data} /> : <Refused error={error} />}
    </Panel>
  );
}
