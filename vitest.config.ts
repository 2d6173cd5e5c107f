import { defineConfig } from 'vitest/config';

// Extra certificates triple the start of each Node that the tests run. Only an install needs them.
process.env.INSTALL_CA_CERTS ??= process.env.NODE_EXTRA_CA_CERTS ?? '';
delete process.env.NODE_EXTRA_CA_CERTS;

const ALONE = '**/*.alone.test.ts';
const common = {
  restoreMocks: true,
  unstubEnvs: true,
  isolate: false,
  testTimeout: 90_000,
  hookTimeout: 90_000,
  expect: { poll: { timeout: 45_000, interval: 120 } },
  // More than the cores of a small machine, since much of a test's time is spent waiting for samples.
  maxWorkers: 3,
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: 'together',
          include: ['{apps,packages,bench,tests}/**/*.test.{ts,tsx}'],
          exclude: [ALONE, '**/node_modules/**'],
        },
      },
      // These need an idle core, so they come last and one at a time.
      { test: { ...common, name: 'alone', include: [`tests/${ALONE}`], maxWorkers: 1, sequence: { groupOrder: 1 } } },
    ],
  },
});
