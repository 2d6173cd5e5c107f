// Fails when a generated part of the manual is stale. `npm run reference` writes them afresh.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { GENERATED } from './reference.ts';

const MARKED = /(<!-- generated: (\w+) -->\n).*?(<!-- end -->)/gs;

test.for(Object.entries(GENERATED))('the generated parts of %s are current', async ([page, parts]) => {
  const path = fileURLToPath(new URL(`../../docs/${page}`, import.meta.url));
  const text = readFileSync(path, 'utf8');
  expect([...text.matchAll(MARKED)].map((match) => match[2])).toEqual(Object.keys(parts));
  const current = text.replace(MARKED, (_, start, name, end) => `${start}\n${parts[name]}\n${end}`);
  await expect(current).toMatchFileSnapshot(path);
});
