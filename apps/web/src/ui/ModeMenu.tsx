import { Button, Menu, Text } from '@mantine/core';
import { RULE_MODES, type RuleDetail, type RuleMode, type RuleSummary } from '@scansion/protocol';
import { type Icon, IconBolt, IconBulb, IconCheck, IconChevronDown, IconGhost2, IconPower } from '@tabler/icons-react';
import { useCanOperate } from '../api/identity.ts';
import { useSetMode } from '../api/rules.ts';
import { Refused } from './Notice.tsx';
import { Tag, type Tone } from './Tag.tsx';

export const MODE_LOOKS: Record<RuleMode, { label: string; tone: Tone; icon: Icon; meaning: string }> = {
  off: { label: 'Off', tone: 'plain', icon: IconPower, meaning: 'Does not run.' },
  shadow: {
    label: 'Shadow',
    tone: 'plain',
    icon: IconGhost2,
    meaning: 'Only records when it would fire. Jobs show nothing of it.',
  },
  advise: {
    label: 'Advise',
    tone: 'info',
    icon: IconBulb,
    meaning: 'Gives findings and advice, which only a person can apply.',
  },
  act: {
    label: 'Act',
    tone: 'good',
    icon: IconBolt,
    meaning: 'Advises, and jobs that are tuned automatically apply its advice.',
  },
};

export function ModeTag({ mode }: { mode: RuleMode }) {
  const { label, tone, icon } = MODE_LOOKS[mode];
  return (
    <Tag tone={tone} icon={icon}>
      {label}
    </Tag>
  );
}

/** A choice is saved at once, as a new version of the rule. */
export function ModeMenu({ rule, onSaved }: { rule: RuleSummary; onSaved?: (rule: RuleDetail) => void }) {
  const setMode = useSetMode(rule);
  if (!useCanOperate())
    return (
      <span title={MODE_LOOKS[rule.mode].meaning}>
        <ModeTag mode={rule.mode} />
      </span>
    );
  const { label, tone, icon: Shape } = MODE_LOOKS[rule.mode];
  return (
    <>
      <Menu position="bottom-start" width={300} shadow="md" withInitialFocusPlaceholder={false}>
        <Menu.Target>
          <Button
            variant="default"
            size="xs"
            w={112}
            px={9}
            justify="space-between"
            aria-label={`Mode of ${rule.id}: ${label}`}
            aria-busy={setMode.isPending}
            leftSection={<Shape size={15} data-tone={tone} style={{ color: 'var(--tone)' }} />}
            rightSection={<IconChevronDown size={14} />}
            styles={{ label: { flex: 1 } }}
          >
            {label}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {RULE_MODES.map((mode) => (
            <Menu.Item
              key={mode}
              disabled={setMode.isPending}
              rightSection={mode === rule.mode && <IconCheck size={15} role="img" aria-label="in force" />}
              onClick={() => mode !== rule.mode && setMode.mutate(mode, { onSuccess: (saved) => onSaved?.(saved) })}
            >
              <ModeTag mode={mode} />
              <Text span display="block" size="xs" c="dimmed" mt={3}>
                {MODE_LOOKS[mode].meaning}
              </Text>
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      <Refused error={setMode.error} />
    </>
  );
}
