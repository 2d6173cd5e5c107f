import { format } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { percent, shareOfTeam } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

interface Diagnosis {
  kind: 'outside-regions';
  /** Of the elapsed time. */
  serialShare: number;
  code: string | undefined;
}

export const serialSection: Hypothesis<Diagnosis> = {
  id: 'serial-section',
  statement: 'One thread works outside any parallel region, while the others wait.',
  severity: 'warning',
  loses: ['spinning', 'idle'],
  shareOf: (job) => shareOfTeam(job, 'team.serialCores'),
  threshold: 0.2,
  whole: "of its OpenMP threads' time",
  needsSamples: true,
  weightOf: (values) => amountOf(values, 'team.serialCores'),
  finer: ['profile'],
  role: 'serial',
  costOf: (job) => shareOfTeam(job, 'team.serialCores'),
  explains: ['sync-waiting'],
  evidence: ['team.serialCores', 'team.threads', 'wait.spinningCores', 'cpu.cores'],
  plotted: ['team.serialCores', 'wait.spinningCores', 'cpu.cores'],
  diagnose({ own, where }) {
    const waiting = amountOf(own, 'team.threads') - Math.max(1, Math.round(amountOf(own, 'team.processes')));
    return {
      kind: 'outside-regions',
      serialShare: Math.min(1, amountOf(own, 'team.serialCores') / Math.max(1, waiting)),
      code: where?.name,
    };
  },
  // Amdahl's law: with any number of threads, the serial time remains.
  describe: ({ serialShare, code }, who) =>
    `${who} runs on one thread ${percent(serialShare)} of the time${code ? `, most of all in ${code}` : ''}, while the others wait. ` +
    `More threads could make it at most ${format(1 / Math.max(serialShare, 0.01), 'gain')} as fast.`,
};
