// What is wrong with a value, for a person. A schema's own message, where it has one, comes first.
import type * as z from 'zod';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

function bound(origin: string, limit: number | bigint, words: string): string {
  const noun = origin === 'string' ? ' character' : origin === 'array' ? ' item' : '';
  return `Give ${words} ${limit}${noun}${noun && limit !== 1 ? 's' : ''}`;
}

export function explainIssue(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `${issue.input === undefined ? 'This is missing. ' : ''}Give ${KINDS[issue.expected] ?? 'another kind of value'}`;
    case 'too_small':
      if (issue.input === '') return 'This is empty. Fill it in';
      return bound(issue.origin, issue.minimum, issue.inclusive === false ? 'more than' : 'at least');
    case 'too_big':
      return bound(issue.origin, issue.maximum, issue.inclusive === false ? 'less than' : 'at most');
    case 'invalid_value':
      return `Use one of: ${issue.values.join(', ')}`;
    case 'unrecognized_keys':
      return `There is no key "${issue.keys[0]}"`;
    case 'invalid_format':
      return issue.format === 'starts_with'
        ? `Start it with "${issue.prefix}"`
        : 'This has characters that it may not, or the wrong form';
    case 'invalid_key':
      return issue.issues[0]?.message ?? 'This cannot be a key';
    default:
      return 'This is none of the forms that it may take';
  }
}
