import { Button, SegmentedControl } from '@mantine/core';
import type { RuleDetail } from '@scansion/protocol';
import { IconHistory } from '@tabler/icons-react';
import { Link } from 'react-router';
import { useCanOperate } from '../../../api/identity.ts';
import { useRestore } from '../../../api/rules.ts';
import { Ago } from '../../../ui/Ago.tsx';
import { Refused } from '../../../ui/Notice.tsx';
import { Panel, Quiet } from '../../../ui/Panel.tsx';
import { Tag } from '../../../ui/Tag.tsx';
import { useUrlState, withChanges } from '../../../ui/useUrlState.ts';
import { Diff } from '../editor/Diff.tsx';
import styles from './history.module.css';

interface Entry {
  version: number;
  author: string;
  savedAt: number | null;
  note: string | null;
  /** Null where the rule was removed. */
  text: string | null;
}

function entriesOf({ versions, builtInText }: RuleDetail): Entry[] {
  const gone = builtInText === null ? 'Removed' : 'Reset to the built-in rule';
  const saved = versions.map((each) => (each.text === null ? { ...each, text: builtInText, note: gone } : each));
  if (builtInText === null) return saved;
  return [...saved, { version: 0, author: 'Scansion', savedAt: null, note: 'As shipped', text: builtInText }];
}

const COMPARISONS = [
  { value: 'before', label: 'What it changed' },
  { value: 'present', label: 'What restoring changes' },
];

const sideOf = (entry: Entry | undefined) => ({
  name: entry ? `version ${entry.version}` : 'nothing',
  text: entry?.text ?? '',
});

export function Versions({ rule, onRestored }: { rule: RuleDetail; onRestored: () => void }) {
  const [params, change] = useUrlState();
  const canOperate = useCanOperate();
  const restore = useRestore(rule);
  const entries = entriesOf(rule);
  const chosen = entries.find(({ version }) => String(version) === params.get('version')) ?? entries[0];
  if (!chosen) return null;
  const earlier = entries[entries.indexOf(chosen) + 1];
  const isPresent = chosen.version === rule.version;
  const isAgainstPresent = !isPresent && (!earlier || params.get('against') !== 'before');
  function restored() {
    onRestored();
    change({ version: undefined, against: undefined });
  }
  const tools = !isPresent && (
    <>
      {earlier && (
        <SegmentedControl
          size="xs"
          aria-label="What to compare"
          data={COMPARISONS}
          value={isAgainstPresent ? 'present' : 'before'}
          onChange={(against) => change({ against: against === 'before' ? against : undefined })}
        />
      )}
      {canOperate && chosen.text !== null && (
        <Button
          size="xs"
          leftSection={<IconHistory size={14} />}
          loading={restore.isPending}
          onClick={() => restore.mutate(chosen.version, { onSuccess: restored })}
        >
          Restore version {chosen.version}
        </Button>
      )}
    </>
  );
  return (
    <Panel title="Saved versions" aside={tools}>
      <Refused error={restore.error} />
      <div className={styles.versions}>
        <ol>
          {entries.map(({ version, author, savedAt, note }) => (
            <li key={version}>
              <Link
                to={{ search: `?${withChanges(params, { version })}` }}
                aria-current={version === chosen.version || undefined}
                preventScrollReset
              >
                <strong>Version {version}</strong> {version === rule.version && <Tag tone="good">in force</Tag>}
                <small>
                  {author}
                  {savedAt !== null && (
                    <>
                      , <Ago at={savedAt} />
                    </>
                  )}
                </small>
                {note}
              </Link>
            </li>
          ))}
        </ol>
        {chosen.version === 0 && isPresent ? (
          <Quiet>Nobody has changed this rule. Saving a change overrides it, and an upgrade keeps that override.</Quiet>
        ) : (
          <Diff
            before={isAgainstPresent ? { name: `version ${rule.version}`, text: rule.text } : sideOf(earlier)}
            after={sideOf(chosen)}
          />
        )}
      </div>
    </Panel>
  );
}
