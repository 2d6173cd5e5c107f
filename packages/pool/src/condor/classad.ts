// Translates a requirement or a rank into a ClassAd expression with the same value. "No data" becomes UNDEFINED.
import type { ExpressionTree } from '@scansion/analysis/language';
import { type ClusterHost, Refusal } from '@scansion/protocol';
import { namesOfArch } from '../match/architectures.ts';
import { variableOf } from '../match/variables.ts';

const MOST_CHARS = 64 * 1024;
const SHORT_CHARS = 60;
const MiB = '1048576.0';
/** A job runs in a dynamic slot, which is cut from the slot that is listed, and has a number more in its name. */
const SLOT_NAME = 'replace("_[0-9]+@", TARGET.Name, "@")';
const LOAD = 'min({1.0, TARGET.TotalLoadAvg / real(TARGET.TotalCpus)})';

/** A dynamic slot does not say how large its parent is, which as a rule is the whole machine. */
const sizeOfSlot = (what: string) =>
  `ifThenElse(TARGET.DynamicSlot =?= true, TARGET.Total${what}, TARGET.TotalSlot${what})`;

const VARIABLES: Record<string, string> = {
  'host.name': SLOT_NAME,
  'host.machine': 'TARGET.Machine',
  'host.arch': 'toLower(TARGET.Arch)',
  'host.cores': `real(${sizeOfSlot('Cpus')})`,
  'host.memoryBytes': `(${sizeOfSlot('Memory')} * ${MiB})`,
  'host.freeCores': 'real(TARGET.Cpus)',
  'host.freeMemoryBytes': `(TARGET.Memory * ${MiB})`,
  'host.gpus': `real(${sizeOfSlot('GPUs')} ?: 0)`,
  'host.freeGpus': 'real(TARGET.GPUs ?: 0)',
  'host.gpuMemoryBytes': 'undefined',
  'host.load': LOAD,
  'host.idleness': `(1.0 - ${LOAD})`,
  'host.idleSeconds':
    'ifThenElse(TARGET.State == "Unclaimed" && (TARGET.NumDynamicSlots ?: 0) == 0, real(time() - TARGET.EnteredCurrentState), 0.0)',
  'host.jobs': 'real(TARGET.NumDynamicSlots ?: 0)',
};

/** HTCondor tests a job again against the dynamic slot, of which these say nothing. */
export const OF_WHOLE_SLOT = /^host\.(free\w+|idleSeconds|jobs)$/;

const refuse = (cause: string) => new Refusal('bad-input', `HTCondor cannot be given this expression: ${cause}`);

/**
 * A submit file expands `$(…)` and its like even in quotes, and reads a backslash by what follows it. So each of the two
 * is made apart from its neighbours.
 */
function quote(text: string): string {
  if (/\p{Cc}/u.test(text)) throw refuse('its text holds a control character. Remove that.');
  const parts = (text.match(/[$\\]|[^$\\]+/g) ?? ['']).map((part) =>
    part === '\\' ? 'substr("\\ ", 0, 1)' : `"${part.replaceAll('"', '\\"')}"`,
  );
  return parts.length === 1 ? String(parts[0]) : `strcat(${parts.join(', ')})`;
}

/** Whole numbers would divide as such. */
const real = (value: number) => (/[.e]/.test(String(value)) ? String(value) : `${value}.0`);

export const isAttribute = (name: string) => /^[A-Za-z_]\w*$/.test(name);

/** HTCondor knows nothing of our benchmarks, so their scores go along as a table. */
function scoreTable(key: string, slots: ClusterHost[]): string {
  const rows = slots.flatMap(({ name, benchmarks }) => {
    const score = benchmarks.results.find((result) => result.name === key)?.score;
    return typeof score === 'number' && /^[\w@.-]+$/.test(name) ? `'${name}' = ${real(score)}` : [];
  });
  return rows.length > 0 ? `[${rows.join('; ')}][${SLOT_NAME}]` : 'undefined';
}

/** As `labelOf` in slots.ts reads it. */
function label(key: string): string {
  if (!isAttribute(key)) return 'undefined';
  const value = `TARGET.'${key}'`;
  const other = `ifThenElse(isString(${value}) || isInteger(${value}), string(${value}), undefined)`;
  return `ifThenElse(isBoolean(${value}), ifThenElse(${value}, "yes", undefined), ${other})`;
}

const isMissing = (operands: string[]) => operands.map((each) => `isUndefined(${each})`).join(' || ');
/** Many of its functions make an error of UNDEFINED, or pass over it. */
const whereKnown = (operands: string[], value: string, unless = '') =>
  `ifThenElse(${isMissing(operands)}${unless && ` || ${unless}`}, undefined, ${value})`;

const NUMERIC: Record<string, (x: string, y: string) => string> = {
  '/': (x, y) => `ifThenElse(${y} == 0.0, undefined, ${x} / ${y})`,
  '%': (x, y) => `ifThenElse(${y} == 0.0, undefined, ${x} - ${y} * int(${x} / ${y}))`,
  abs: (x) => `ifThenElse(${x} < 0.0, -${x}, ${x})`,
  ceil: (x) => whereKnown([x], `real(ceiling(${x}))`),
  floor: (x) => whereKnown([x], `real(floor(${x}))`),
  round: (x) => whereKnown([x], `real(floor(${x} + 0.5))`),
  exp: (x) => whereKnown([x], `pow(${Math.E}, ${x})`),
  sqrt: (x) => whereKnown([x], `pow(${x}, 0.5)`, `${x} < 0.0`),
  pow: (x, y) => whereKnown([x, y], `pow(${x}, ${y})`),
  max: (x, y) => `ifThenElse(${x} > ${y}, ${x}, ${y})`,
  min: (x, y) => `ifThenElse(${x} < ${y}, ${x}, ${y})`,
};

/** Its own `==` on text ignores case. */
const compare = (sign: string, type: string, x: string, y: string) =>
  type === 'string' ? `(strcmp(${x}, ${y}) ${sign} 0)` : `(${x} ${sign} ${y})`;

function operate(operation: string, [first, ...others]: ExpressionTree[], texts: string[]): string {
  const [x = '', y = '', z = ''] = texts;
  const type = first?.type ?? 'number';
  if (operation === '?:') return `ifThenElse(${x}, ${y}, ${z})`;
  if (operation.endsWith('_')) return `(${operation.charAt(0)}${x})`;
  if (/^([=!]=|[<>]=?)$/.test(operation)) return compare(operation, type, x, y);
  if (operation === 'in') {
    const any = ['false', ...texts.slice(1).map((item) => compare('==', type, x, item))].join(' || ');
    const unsure = texts.filter((_, at) => at === 0 || others[at - 1]?.kind !== 'value');
    return whereKnown(unsure, any);
  }
  if (operation === '+' && type === 'string') return whereKnown(texts, `strcat(${x}, ${y})`);
  if (/^(&&|\|\||[-+*])$/.test(operation)) return `(${x} ${operation} ${y})`;
  if (operation === 'string' && type !== 'number') return `string(${x})`;
  const translated = NUMERIC[operation]?.(x, y);
  if (translated) return translated;
  throw refuse(`it has nothing like ${operation}() of a number. Write it without.`);
}

/** A long operand that is needed several times is named in a record, so that the text grows no faster than its source. */
function withOperandsOnce(operands: string[], write: (texts: string[]) => string): string {
  const marked = write(operands.map((_, at) => `<${at}>`));
  const isNamed = (text: string, at: number) => text.length > SHORT_CHARS && marked.split(`<${at}>`).length > 2;
  const fields = operands.flatMap((text, at) => (isNamed(text, at) ? `x${at} = ${text}` : []));
  const body = write(operands.map((text, at) => (isNamed(text, at) ? `x${at}` : text)));
  return fields.length > 0 ? `[${fields.join('; ')}; result = ${body}].result` : body;
}

export function toClassAd(root: ExpressionTree, slots: ClusterHost[]): string {
  const variable = (name: string) => {
    const { group, key } = variableOf(name);
    return VARIABLES[name] ?? (group === 'labels' ? label(key) : scoreTable(key, slots));
  };
  const translate = (tree: ExpressionTree, isBesideArch = false): string => {
    if (tree.kind === 'value') {
      const { value } = tree;
      if (typeof value !== 'string') return typeof value === 'number' ? real(value) : String(value);
      return quote((isBesideArch && namesOfArch(value)?.[0]) || value);
    }
    if (tree.kind !== 'operation') {
      return tree.kind === 'presence' ? `(!isUndefined(${variable(tree.name)}))` : variable(tree.name);
    }
    const hasArch = tree.operands.some((each) => each.kind === 'variable' && each.name === 'host.arch');
    const operands = tree.operands.map((each) => translate(each, hasArch));
    const text = withOperandsOnce(operands, (texts) => operate(tree.operation, tree.operands, texts));
    if (text.length > MOST_CHARS) throw refuse('it would be too long. Read fewer labels and benchmarks.');
    return text;
  };
  return translate(root);
}
