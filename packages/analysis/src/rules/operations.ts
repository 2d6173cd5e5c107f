// What each operator and function computes, as closures over those of its operands. No data is undefined, and spreads.
import { LIMITS } from '@scansion/protocol';
import type { Value, ValueType, Variables } from './variables.ts';

export type Run = (variables: Variables) => Value | undefined;

const finite = (value: number) => (Number.isFinite(value) ? value : undefined);

interface NumberFunction {
  usage: string;
  meaning: string;
  apply(x: number, y: number): number;
}

export const NUMBER_FUNCTIONS: Record<string, NumberFunction> = {
  abs: { usage: 'abs(x)', meaning: 'x without its sign.', apply: Math.abs },
  ceil: { usage: 'ceil(x)', meaning: 'x rounded up.', apply: Math.ceil },
  exp: { usage: 'exp(x)', meaning: 'e to the power x.', apply: Math.exp },
  floor: { usage: 'floor(x)', meaning: 'x rounded down.', apply: Math.floor },
  log: { usage: 'log(x)', meaning: 'The natural logarithm of x.', apply: Math.log },
  log2: { usage: 'log2(x)', meaning: 'The logarithm of x to base 2.', apply: Math.log2 },
  max: { usage: 'max(x, y)', meaning: 'The greater of two numbers.', apply: Math.max },
  min: { usage: 'min(x, y)', meaning: 'The lesser of two numbers.', apply: Math.min },
  pow: { usage: 'pow(x, y)', meaning: 'x to the power y.', apply: Math.pow },
  round: { usage: 'round(x)', meaning: 'The whole number nearest to x.', apply: Math.round },
  sqrt: { usage: 'sqrt(x)', meaning: 'The square root of x.', apply: Math.sqrt },
};

export const FUNCTIONS: Record<string, { usage: string; meaning: string }> = {
  ...NUMBER_FUNCTIONS,
  has: { usage: 'has(farm.taskSeconds)', meaning: 'Whether a variable has data.' },
  string: { usage: 'string(x)', meaning: 'A value as text, to join to other text with +.' },
};

// The types are checked before these run, and comparisons treat strings and booleans as they do numbers.
export const OPERATORS: Record<string, (x: number, y: number) => Value | undefined> = {
  '+': (x, y) => finite(x + y),
  '-': (x, y) => finite(x - y),
  '*': (x, y) => finite(x * y),
  '/': (x, y) => finite(x / y),
  '%': (x, y) => finite(x % y),
  '==': (x, y) => x === y,
  '!=': (x, y) => x !== y,
  '<': (x, y) => x < y,
  '<=': (x, y) => x <= y,
  '>': (x, y) => x > y,
  '>=': (x, y) => x >= y,
};

export function read(name: string, type: ValueType): Run {
  // A string that has been a key is looked up by its address.
  const [key = name] = Object.keys({ [name]: true });
  if (type !== 'number') return (variables) => (typeof variables[key] === type ? variables[key] : undefined);
  return (variables) => {
    const value = variables[key];
    return typeof value === 'number' ? finite(value) : undefined;
  };
}

/** Asks with `in` first, which is how `missingOf` tells a question from a need. */
export const readIfThere =
  (name: string, run: Run): Run =>
  (variables) =>
    name in variables ? run(variables) : undefined;

function unary(operand: Run, apply: (x: number) => Value | undefined): Run {
  return (variables) => {
    const x = operand(variables);
    return x === undefined ? undefined : apply(x as number);
  };
}

function binary(left: Run, right: Run, apply: (x: number, y: number) => Value | undefined): Run {
  return (variables) => {
    const x = left(variables);
    const y = right(variables);
    return x === undefined || y === undefined ? undefined : apply(x as number, y as number);
  };
}

/** Either side can settle `&&` or `||`, even where the other has no data. */
function logical(left: Run, right: Run, settles: boolean): Run {
  return (variables) => {
    const x = left(variables);
    if (x === settles) return settles;
    const y = right(variables);
    return y === settles || x !== undefined ? y : undefined;
  };
}

function choice(test: Run, yes: Run, no: Run): Run {
  return (variables) => {
    const holds = test(variables);
    return holds === undefined ? undefined : holds ? yes(variables) : no(variables);
  };
}

function membership(sought: Run, items: Run[]): Run {
  return (variables) => {
    const value = sought(variables);
    const values = items.map((item) => item(variables));
    return value === undefined || values.includes(undefined) ? undefined : values.includes(value);
  };
}

const nothing: Run = () => undefined;

/** `operation` is an operator as the syntax tree names it, or a function's name; `type` is that of its result. */
export function runOf(operation: string, type: ValueType, operands: Run[]): Run {
  const [first = nothing, second = nothing, third = nothing] = operands;
  if (operation === '&&' || operation === '||') return logical(first, second, operation === '||');
  if (operation === '?:') return choice(first, second, third);
  if (operation === 'in') return membership(first, operands.slice(1));
  if (operation === '!_') return unary(first, (x) => !x);
  if (operation === '-_') return unary(first, (x) => -x);
  if (operation === 'string') return unary(first, String);
  if (type === 'string') return binary(first, second, (x, y) => `${x}${y}`.slice(0, LIMITS.textLength));
  const operator = OPERATORS[operation];
  if (operator) return binary(first, second, operator);
  const { apply } = NUMBER_FUNCTIONS[operation] as NumberFunction;
  if (operands.length === 1) return unary(first, (x) => finite(apply(x, 0)));
  return binary(first, second, (x, y) => finite(apply(x, y)));
}
