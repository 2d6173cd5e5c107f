// The names that a rule may use, and their values on the chosen job.
import { format, formatNumber, type KnobValue, type RuleLanguage, type RuleValue, type Unit } from '@scansion/protocol';
import { briefKnobValue } from '../../ui/knobValue.ts';

type Variable = RuleLanguage['variables'][number];

/** A name in an open group, such as `knob.*`, has that group's entry. */
export function findVariable({ variables }: RuleLanguage, name: string): Variable | undefined {
  return (
    variables.find((variable) => variable.name === name) ??
    variables.find((group) => group.name.endsWith('.*') && name.startsWith(group.name.slice(0, -1)))
  );
}

/** As an expression would write it, which is what a threshold is compared with. */
export function formatValue(value: RuleValue | null | undefined): string {
  if (value === null || value === undefined) return 'no data';
  if (typeof value !== 'number') return typeof value === 'string' ? `'${value}'` : String(value);
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** What follows a bare number. "MiB" after 2097152 would mislead, so that gets "(2 MiB)". */
export function formatUnit(value: RuleValue | null | undefined, unit: Unit | null | undefined): string {
  if (typeof value !== 'number' || !unit || unit === 'count') return '';
  if (unit === 'gain') return '×';
  const whole = format(value, unit);
  if (unit === 'seconds' && value >= 1 && value < 60) return ' s';
  const number = formatNumber(value);
  return whole.startsWith(`${number} `) ? whole.slice(number.length) : ` (${whole})`;
}

export function formatProposal({ knob, value }: { knob: string; value: KnobValue }): string {
  return `${knob} = ${briefKnobValue(knob, value)}`;
}
