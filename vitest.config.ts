import { defineConfig } from 'vitest/config';

// Extra certificates triple the start of each Node that the tests run. Only an install needs them.
process.env.INSTALL_CA_CERTS ??= process.env.NODE_EXTRA_CA_CERTS ?? '';
delete process.env.NODE_EXTRA_CA_CERTS;

const ALONE = '**/*.alone.test.ts';
const limits = {
  restoreMocks: true,
  unstubEnvs: true,
  testTimeout: 90_000,
  hookTimeout: 90_000,
  expect: { poll: { timeout: 45_000, interval: 120 } },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...limits,
          name: 'together',
          include: ['{apps,packages,bench}/**/*.test.{ts,tsx}'],
          exclude: [ALONE, '**/node_modules/**'],
          // Most of a test's time is spent waiting for samples.
          maxWorkers: 3,
          isolate: false,
        },
      },
      // These need an idle core, so they come last and one at a time.
      { test: { ...limits, name: 'alone', include: [`apps/${ALONE}`], maxWorkers: 1, sequence: { groupOrder: 1 } } },
    ],
  },
});
