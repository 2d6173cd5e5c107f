import { defineConfig } from '@playwright/test';
import { findProgram } from './tests/support/programs.ts';

// Extra certificates triple the start of each Node that the tests run.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  testDir: 'tests/browser',
  testMatch: '*.spec.ts',
  // Tests marked @alone need an idle core. `npm run test:browser` runs the others two at a time.
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  timeout: 240_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1440, height: 900 },
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: findProgram('chromium') },
  },
});
