// The part of the CEL adapter that knows types. The library is asked about one operation at a time, on stand-ins for
// its operands, so a mistake has the place and the words of what was typed.
import { Environment } from '@marcbachmann/cel-js';
import { NUMBER_FUNCTIONS, OPERATORS } from './operations.ts';
import type { ValueType } from './variables.ts';

const VALUE_TYPES: Record<string, ValueType> = { double: 'number', bool: 'boolean', string: 'string' };

const CHECKER = new Environment().registerOperator('double % double', (x: number, y: number) => x % y);
for (const [celType, type] of Object.entries(VALUE_TYPES)) CHECKER.registerVariable(`a_${type}`, celType);
for (const [name, { usage, apply }] of Object.entries(NUMBER_FUNCTIONS)) {
  CHECKER.registerFunction(`${name}(${usage.includes(',') ? 'double, double' : 'double'}): double`, apply);
}

export const isInfix = (operation: string) =>
  Object.hasOwn(OPERATORS, operation) || operation === '&&' || operation === '||';

function standIn(operation: string, types: ValueType[]): string {
  const operands = types.map((type) => `a_${type}`);
  const [first, ...rest] = operands;
  if (operation === '?:') return `${first} ? ${rest.join(' : ')}`;
  if (operation === 'in') return `${first} in [${[...new Set(rest)]}]`;
  if (operation === '!_' || operation === '-_') return `${operation[0]}${first}`;
  // No function takes three, so further ones change nothing.
  return isInfix(operation) ? operands.join(` ${operation} `) : `${operation}(${operands.slice(0, 3)})`;
}

const answers = new Map<string, ValueType | undefined>();

/** Undefined if the operation cannot take operands of these types. */
export function resultOf(operation: string, types: ValueType[]): ValueType | undefined {
  const source = standIn(operation, types);
  if (!answers.has(source)) answers.set(source, VALUE_TYPES[CHECKER.check(source).type ?? '']);
  return answers.get(source);
}
