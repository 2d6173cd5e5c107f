import { defineConfig } from 'vitest/config';

const ALONE = '**/*.alone.test.ts';
const limits = { testTimeout: 90_000, hookTimeout: 90_000, expect: { poll: { timeout: 45_000, interval: 120 } } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...limits,
          name: 'together',
          include: ['{apps,packages,bench}/**/*.test.{ts,tsx}'],
          exclude: [ALONE, '**/node_modules/**'],
          maxWorkers: 2,
        },
      },
      // These need an idle core, so they come last and one at a time.
      { test: { ...limits, name: 'alone', include: [`apps/${ALONE}`], maxWorkers: 1, sequence: { groupOrder: 1 } } },
    ],
  },
});
