import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

const filesIn = (folder: string): string[] =>
  readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter(({ name }) => name !== 'node_modules')
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name)));

const FOLDERS = ['apps', 'bench', 'docs', 'examples', 'packages', 'scripts', 'tests'];
const FILES = ['README.md', 'CHANGELOG.md', ...FOLDERS.flatMap(filesIn)];
const PAGES = FILES.filter((path) => path.endsWith('.md'));

const proseOf = (page: string) => read(page).replace(/^```.*?^```/gms, '');
const linksOf = (page: string) => [...proseOf(page).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link);

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page: string, link: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test('every link leads to a file, and to a heading in it', () => {
  const links = PAGES.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(links.filter(({ page, link }) => !link.startsWith('https:') && !leadsSomewhere(page, link))).toEqual([]);
});

test('the README lists every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(PAGES.filter((page) => page.startsWith('docs/'))));
});

test('every page that the code names exists', () => {
  const sources = FILES.filter((path) => /\.(tsx?|[cm]?js|py|c|h|yaml|service)$/.test(path));
  const named = sources.flatMap((source) =>
    (read(source).match(/docs\/[\w-]+\.md/g) ?? []).map((page) => ({ source, page })),
  );
  expect(named.filter(({ page }) => !PAGES.includes(page))).toEqual([]);
});
