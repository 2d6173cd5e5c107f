// A program may declare a knob of any name, so an unknown name need not be a mistake. It is one if it is a slip of one
// key from a knob that is known, and the rule does not read it. Any other unknown name gets a warning.
import { AFFINITY_KNOB } from '@scansion/protocol';
import type { Mistake } from './mistakes.ts';
import type { RuleFile } from './schema.ts';
import { isWithin, nearestTo } from './suggest.ts';

const REPLICAS = 'replicas';
const BUILT_IN = ['workers', 'chunk', 'cutoff', AFFINITY_KNOB];

function isSlip(typed: string, meant: string): boolean {
  const [from, to] = [typed.toLowerCase(), meant.toLowerCase()];
  const at = [...from].findIndex((letter, index) => letter !== to[index]);
  const swapped = at < 0 ? from : from.slice(0, at) + from.charAt(at + 1) + from.charAt(at) + from.slice(at + 2);
  return swapped === to || isWithin(1, from, to);
}

function builtInMeantBy(name: string): string | undefined {
  const [head = '', ...stage] = name.split('.');
  if (isSlip(head, REPLICAS)) return `${REPLICAS}.${stage.join('.') || '{stage.name}'}`;
  return BUILT_IN.find((knob) => isSlip(name, knob));
}

/** `reads` are the variables that the rule's expressions name. */
export function checkKnobs(file: RuleFile, reads: Iterable<string>): { mistakes: Mistake[]; warnings: Mistake[] } {
  const given = (file.tests ?? []).flatMap((test) => Object.keys(test.given));
  const read = [...reads, ...given].flatMap((name) => /^knob(?:Min|Max)?\.(.+)/.exec(name)?.[1] ?? []);
  const [mistakes, warnings]: [Mistake[], Mistake[]] = [[], []];
  for (const key of ['minimise', 'action'] as const) {
    const name = file[key]?.knob;
    if (name === undefined || BUILT_IN.includes(name) || name.startsWith(`${REPLICAS}.`)) continue;
    const path = [key, 'knob'];
    const own = key === 'action' && file.minimise ? [...read, file.minimise.knob] : read;
    const builtIn = builtInMeantBy(name);
    const meant = builtIn ?? own.find((other) => other !== name && isSlip(name, other));
    if (meant && !read.includes(name)) {
      const otherwise = name.includes('{') ? '' : ` If the program declares it, add has(knob["${name}"]) to "when"`;
      mistakes.push({ path, message: `There is no knob "${name}". Did you mean "${meant}"?${otherwise}` });
    } else if (key === 'action' && (builtIn || !(own.includes(name) || name.includes('{')))) {
      const nearest = builtIn ?? nearestTo(name, [...BUILT_IN, ...own]);
      const hint = nearest
        ? `Did you mean "${nearest}"?`
        : `The built-in knobs are ${BUILT_IN.join(', ')} and ${REPLICAS}.STAGE`;
      warnings.push({ path, message: `Only a program that declares "${name}" has this knob. ${hint}` });
    }
  }
  return { mistakes, warnings };
}
