// What is wrong with a rule's keys and values, each by the path that leads to it.
import type * as z from 'zod';
import { lookUp } from './catalogue.ts';
import { catalogueOf } from './rule-catalogue.ts';
import { keysAt, type RuleFile } from './schema.ts';
import { nearestTo, suggest } from './suggest.ts';
import type { Path, Span } from './yaml-places.ts';

export interface Mistake {
  path: Path;
  message: string;
  /** The key, or a stretch of the value's text. By default it is the whole value. */
  at?: 'key' | Span;
}

export const MOST_MISTAKES = 20;
export const NO_CHOICE_FITS = 'This is the wrong kind of value';

/** What other tools call our keys. */
const OTHER_WORDS = new Map(
  Object.entries({ if: 'when', expr: 'when', condition: 'when', message: 'say', name: 'id', enabled: 'mode' }),
);

function mistakesOf(issue: z.core.$ZodIssue, above: Path): Mistake[] {
  const path = [...above, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    const keys = keysAt(path);
    return issue.keys.slice(0, MOST_MISTAKES).map((key) => {
      const meant = (path.length === 0 && OTHER_WORDS.get(key)) || key;
      return { path: [...path, key], at: 'key', message: `There is no such key. ${suggest(meant, keys)}` };
    });
  }
  if (issue.code === 'invalid_key') return [{ path, at: 'key', message: issue.issues[0]?.message ?? issue.message }];
  if (issue.input === undefined) return [{ path, message: `The key "${String(path.at(-1))}" is missing. Add it` }];
  if (issue.input === null) return [{ path, message: 'This has no value. Give one, or remove the key' }];
  if (issue.code === 'invalid_union' && issue.message === NO_CHOICE_FITS) {
    // The choice that got inside the value knows best what is wrong with it.
    const [inner] = issue.errors.find(([first]) => first?.path.length) ?? issue.errors[0] ?? [];
    if (inner) return mistakesOf({ input: issue.input, ...inner } as z.core.$ZodIssue, path);
  }
  return [{ path, message: issue.message }];
}

export function shapeMistakes(issues: z.core.$ZodIssue[]): Mistake[] {
  const typos = issues.filter((issue) => issue.code === 'unrecognized_keys').slice(0, MOST_MISTAKES);
  // A mistyped key also leaves the right one missing, and the typo is the cause.
  const meant = typos.flatMap(({ path, keys }) =>
    keys.slice(0, MOST_MISTAKES).map((key) => [...path, OTHER_WORDS.get(key) ?? nearestTo(key, keysAt(path))].join()),
  );
  const others = issues.filter(
    ({ code, input, path }) => code !== 'unrecognized_keys' && !(input === undefined && meant.includes(path.join())),
  );
  return [...typos, ...others].slice(0, MOST_MISTAKES).flatMap((issue) => mistakesOf(issue, []));
}

export function givenMistakes({ tests, let: lets = {}, fix }: RuleFile): Mistake[] {
  const catalogue = catalogueOf({ fix });
  const mistakes: Mistake[] = [];
  for (const [index, { given }] of (tests ?? []).entries()) {
    for (const [name, value] of Object.entries(given)) {
      if (mistakes.length >= MOST_MISTAKES) return mistakes;
      const path = ['tests', index, 'given', name];
      const type = lookUp(catalogue, name)?.type;
      if (!type) {
        const message =
          name.startsWith('best.') || Object.hasOwn(lets, name)
            ? 'The rule computes this. Give the variables that it is computed from'
            : catalogue.explainUnknown(name, Object.keys(catalogue.variables)).replace(' or a "let"', '');
        mistakes.push({ path, at: 'key', message });
      } else if (typeof value !== type) {
        mistakes.push({ path, message: `${name} is a ${type}${type === 'string' ? '. Put the value in quotes' : ''}` });
      }
    }
  }
  return mistakes;
}
