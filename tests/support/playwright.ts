// Gives each of Playwright's tests a served place and the page objects, and fails it on an error in the console.
import { existsSync } from 'node:fs';
import { test as base, chromium, expect } from '@playwright/test';
import { HomePage } from '../browser/pages/home-page.ts';
import { JobPage } from '../browser/pages/job-page.ts';
import { PoolPages } from '../browser/pages/pool-pages.ts';
import { RulePages } from '../browser/pages/rule-pages.ts';
import { BrowserPlace } from './browser-place.ts';
import { findProgram, skipForLack } from './programs.ts';

/** What the browser itself logs when a server is down. */
export const SERVER_DOWN = /WebSocket connection to .* failed|net::ERR_(CONNECTION_|EMPTY_RESPONSE)/;

interface ConsoleErrors {
  /** Lets errors like this pass until the function that it returns is called. */
  allow(pattern: RegExp): () => void;
}

interface Fixtures {
  /** The server's `--base-path`. */
  basePath: string;
  scansion: BrowserPlace;
  consoleErrors: ConsoleErrors;
  homePage: HomePage;
  jobPage: JobPage;
  poolPages: PoolPages;
  rulePages: RulePages;
}

const hasBrowser = Boolean(findProgram('chromium')) || existsSync(chromium.executablePath());

// Automatic fixtures are set up in order, so this one speaks before any other asks for a browser.
const withBrowser = base.extend<{ browserCheck: undefined }>({
  browserCheck: [
    async ({ browserName }, use, testInfo) => {
      if (!hasBrowser) skipForLack(testInfo, `Install ${browserName}, or run "npx playwright install ${browserName}".`);
      await use(undefined);
    },
    { auto: true },
  ],
});

export const test = withBrowser.extend<Fixtures>({
  basePath: ['', { option: true }],
  scansion: async ({ page, basePath }, use) => {
    const scansion = new BrowserPlace();
    try {
      await scansion.serve({ flags: ['--base-path', basePath] });
      await use(scansion);
      // Or it would log the server's end as an error.
      await page.goto('about:blank');
    } finally {
      await scansion.remove();
    }
  },
  consoleErrors: [
    async ({ page }, use) => {
      const allowed = new Set<RegExp>();
      const errors: string[] = [];
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (message) => {
        const text = message.text();
        if (message.type() === 'error' && ![...allowed].some((pattern) => pattern.test(text))) errors.push(text);
      });
      await use({
        allow(pattern) {
          allowed.add(pattern);
          return () => allowed.delete(pattern);
        },
      });
      expect(errors, 'errors in the console').toEqual([]);
    },
    { auto: true },
  ],
  homePage: ({ page }, use) => use(new HomePage(page)),
  poolPages: ({ page }, use) => use(new PoolPages(page)),
  rulePages: ({ page }, use) => use(new RulePages(page)),
  jobPage: ({ page }, use) => use(new JobPage(page)),
});
