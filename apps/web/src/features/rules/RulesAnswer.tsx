import { formatCount, RULE_MODES, type RuleSummary } from '@scansion/protocol';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { MODE_LOOKS } from '../../ui/ModeMenu.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import type { Tone } from '../../ui/Tag.tsx';

const NAMED = 2;

function names(rules: RuleSummary[]): string {
  return rules.length > NAMED ? formatCount(rules.length, 'rule') : rules.map(({ id }) => id).join(' and ');
}

function headlineOf(rules: RuleSummary[]): { text: string; tone: Tone } {
  const broken = rules.filter(({ health }) => health.state === 'broken');
  if (broken.length > 0) {
    return { tone: 'critical', text: `${names(broken)} cannot be loaded. The other rules run as usual.` };
  }
  const firing = rules.filter(({ health }) => health.firing > 0);
  if (firing.length > 0) {
    const shadow = firing.every(({ mode }) => mode === 'shadow') ? ', in shadow' : '';
    return { tone: 'info', text: `${names(firing)} ${firing.length === 1 ? 'fires' : 'fire'} now${shadow}.` };
  }
  if (rules.every(({ mode }) => mode === 'off')) return { tone: 'warning', text: 'Every rule is off.' };
  return rules.some(({ health }) => health.jobs > 0)
    ? { tone: 'good', text: 'No rule fires on the jobs that run now.' }
    : { tone: 'plain', text: 'No job is running that a rule applies to.' };
}

export function RulesAnswer({ rules }: { rules: RuleSummary[] }) {
  const modes = RULE_MODES.toReversed().flatMap((mode) => {
    const count = rules.filter((rule) => rule.mode === mode).length;
    return count > 0 ? `${count === rules.length ? 'all' : count} set to ${MODE_LOOKS[mode].label}` : [];
  });
  const total = (name: 'applied' | 'helped' | 'hurt') => rules.reduce((sum, { record }) => sum + record[name], 0);
  const record =
    total('applied') === 0
      ? 'None of their advice has been applied yet.'
      : `They have led to ${formatCount(total('applied'), 'action')}: ${total('helped')} helped and ${total('hurt')} hurt.`;
  const under = (
    <Quiet>
      {formatCount(rules.length, 'rule')}, {modes.join(', ')}. {record}
    </Quiet>
  );
  return <AnswerCard label="Rules now" {...headlineOf(rules)} under={under} />;
}
