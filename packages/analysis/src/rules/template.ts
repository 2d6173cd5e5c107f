import { format, formatNumber, LIMITS, type Unit } from '@scansion/protocol';
import type { Expression, Scope } from './cel.ts';
import type { Fault } from './cel-tree.ts';
import type { Value, Variables } from './variables.ts';

/** Plain text, and the expressions that stood in braces. */
export type Template = (string | Expression)[];

const MOST_FAULTS = 10;

export function checkTemplate(text: string, scope: Scope): { template: Template; faults: Fault[] } {
  const template: Template = [];
  const faults: Fault[] = [];
  let offset = text.length - text.trimStart().length;
  for (const [index, part] of text
    .trim()
    .split(/\{([^{}]*)\}/)
    .entries()) {
    if (faults.length >= MOST_FAULTS) break;
    const note = (fault: Fault) => faults.push({ ...fault, start: offset + fault.start, end: offset + fault.end });
    if (index % 2 === 0) {
      const start = part.search(/[{}]/);
      const message = 'A brace has no partner. Write a value as {farm.workers}.';
      if (start >= 0) note({ message, start, end: start + 1 });
      if (part) template.push(part);
    } else if (part.trim()) {
      const checked = scope.check(part);
      checked.faults.forEach(note);
      if (checked.expression) template.push(checked.expression);
    } else {
      note({ message: 'Put a value in the braces, as in {farm.workers}.', start: -1, end: part.length + 1 });
    }
    offset += part.length + 1;
  }
  return { template, faults };
}

function show(value: Value | undefined, unit: Unit | undefined): string {
  if (typeof value !== 'number') return String(value ?? '–');
  // The sentence supplies its own noun for what is counted: "{host.idleCores} cores".
  if (unit !== undefined && unit !== 'cores' && unit !== 'threads' && unit !== 'count') return format(value, unit);
  if (Number.isInteger(value) && Math.abs(value) < 10_000) return String(value);
  // A model's own terms are often tiny, and would all read as 0.
  return unit === undefined && Math.abs(value) < 0.1 ? String(Number(value.toPrecision(2))) : formatNumber(value);
}

export function render(template: Template, variables: Variables): string {
  let text = '';
  for (const part of template) text += typeof part === 'string' ? part : show(part.evaluate(variables), part.unit);
  return text.length > LIMITS.textLength ? text.slice(0, LIMITS.textLength) : text;
}

/** A name, unlike a sentence, is no use with a gap in it. */
export function renderName(template: Template, variables: Variables): string | undefined {
  let name = '';
  for (const part of template) {
    const value = typeof part === 'string' ? part : part.evaluate(variables);
    if (value === undefined) return undefined;
    name += value;
  }
  return name.length > 0 && name.length <= LIMITS.nameLength ? name : undefined;
}
