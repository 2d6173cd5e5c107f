import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import {
  argumentHint,
  functionHint,
  type Hint,
  hintCard,
  type Knowledge,
  keyHint,
  letHint,
  variableHint,
} from './hints.ts';
import { outlineOf, type Place, placeAt } from './outline.ts';
import { endsInString } from './tokens.ts';

function option(label: string, type: string, hint: Hint | undefined, rest?: Partial<Completion>): Completion {
  return { label, type, detail: hint?.value, info: hint && (() => hintCard(hint)), ...rest };
}

/** An open group offers its prefix, and the names in it that the job has. */
function variableOptions(knowledge: Knowledge, suffix = ''): Completion[] {
  const live = knowledge.inspection?.variables ?? {};
  const names = new Set([...knowledge.language.variables.map(({ name }) => name), ...Object.keys(live)]);
  return [...names].map((name) => {
    const hint = variableHint(knowledge, name);
    return name.endsWith('.*')
      ? option(name.slice(0, -1), 'variable', hint && { ...hint, value: undefined })
      : option(name, 'variable', hint, { apply: name + suffix, boost: Number(name in live) });
  });
}

function keyOptions(knowledge: Knowledge, parent: string, suffix: string): Completion[] {
  if (parent === 'tests.given') return variableOptions(knowledge, suffix);
  const prefix = parent && `${parent}.`;
  return knowledge.language.keys.flatMap(({ path }) => {
    const name = path.slice(prefix.length);
    if (!path.startsWith(prefix) || !/^\w+$/.test(name)) return [];
    return option(name, 'property', keyHint(knowledge, path), { apply: name + suffix });
  });
}

function optionsAt(place: Place, knowledge: Knowledge, text: string, position: number): Completion[] {
  const { keys, functions } = knowledge.language;
  if (place.kind === 'key') return keyOptions(knowledge, place.parent, text[position] === ':' ? '' : ': ');
  if (place.kind === 'value') {
    const values = keys.find(({ path }) => path === place.path)?.values ?? [];
    return values.map((value) => option(value, 'enum', undefined));
  }
  if (endsInString(place.before)) return [];
  const { lets, argument } = outlineOf(text);
  return [
    ...(argument && place.path === 'minimise.time'
      ? [option(argument, 'constant', argumentHint(argument), { boost: 2 })]
      : []),
    ...lets
      .filter((name) => place.path !== `let.${name}`)
      .map((name) => option(name, 'constant', letHint(knowledge, name), { boost: 2 })),
    ...variableOptions(knowledge),
    ...functions.map(({ name }) => option(name, 'function', functionHint(knowledge, name), { apply: `${name}(` })),
  ];
}

export function complete(context: CompletionContext, knowledge: Knowledge): CompletionResult | null {
  const text = context.state.doc.toString();
  const place = placeAt(text, context.pos);
  if (!place) return null;
  const word = place.kind === 'value' ? /[\w-]*$/ : /[\w.]*$/;
  const typed = context.matchBefore(word);
  if (!typed || /^\d/.test(typed.text)) return null;
  // A key's few values are worth showing unasked. All the variables, after every space, are not.
  if (typed.text === '' && !context.explicit && !(place.kind === 'value' && context.matchBefore(/: $/))) return null;
  const options = optionsAt(place, knowledge, text, context.pos);
  return options.length > 0 ? { from: typed.from, options, validFor: new RegExp(`^${word.source}`) } : null;
}
