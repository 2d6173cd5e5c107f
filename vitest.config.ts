import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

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

/** Vitest starts the largest files first. These small ones take minutes, and would end the run on one core. */
const LONGEST = /\/(faults|package)\.test\.ts$/;
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

/** These run inside scripts/in-debian-13.sh: those that need HTCondor, and again those of Slurm and of make. */
const ON_DEBIAN_13 = [
  'tests/debian-13/*.test.ts',
  'tests/cli/{inside-slurm,through-slurm,slurm-options,slurm-tasks,slurm-gpus,jobserver,slots}.test.ts',
];

export default defineConfig({
  test: {
    sequence: { sequencer: LongestFirst },
    projects: process.env.SCANSION_TEST_IS_ISOLATED
      ? [
          { test: { ...common, name: 'debian-13', include: ON_DEBIAN_13 } },
          {
            test: {
              ...common,
              name: 'debian-13-alone',
              include: ['tests/cli/launchers-and-tools.alone.test.ts'],
              maxWorkers: 1,
              sequence: { groupOrder: 1 },
            },
          },
        ]
      : [
          {
            test: {
              ...common,
              name: 'together',
              include: ['{apps,packages,bench,tests}/**/*.test.{ts,tsx}'],
              exclude: [ALONE, 'tests/debian-13/**', '**/node_modules/**'],
            },
          },
          // These need an idle core, so they come last and one at a time.
          {
            test: { ...common, name: 'alone', include: [`tests/${ALONE}`], maxWorkers: 1, sequence: { groupOrder: 1 } },
          },
        ],
  },
});
