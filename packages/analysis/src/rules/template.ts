import { format, formatNumber, LIMITS, Refusal } from '@scansion/protocol';
import type { Bindings, Expression, Scope } from './cel.ts';

/** Plain text, and the expressions that stood in braces. */
export type Template = (string | Expression)[];

export function compileTemplate(text: string, scope: Scope): Template {
  return text
    .trim()
    .split(/\{([^{}]*)\}/)
    .map((part, index) => {
      if (index % 2 === 1) return scope.compile(part);
      if (/[{}]/.test(part)) throw new Refusal('bad-input', 'A brace has no partner. Write a value as {farm.workers}.');
      return part;
    });
}

function show({ evaluate, unit }: Expression, bindings: Bindings): string {
  const value = evaluate(bindings);
  if (typeof value !== 'number') return String(value ?? '–');
  // The sentence supplies its own noun for what is counted: "{host.idleCores} cores".
  return unit === undefined || unit === 'cores' || unit === 'threads' ? formatNumber(value) : format(value, unit);
}

export function render(template: Template, bindings: Bindings): string {
  const parts = template.map((part) => (typeof part === 'string' ? part : show(part, bindings)));
  return parts.join('').slice(0, LIMITS.textLength);
}
