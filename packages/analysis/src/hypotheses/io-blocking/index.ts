import type { Metric } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { percent, shareIn, shareOfOwn } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

const AWAITED = { disk: 'the disk', input: 'its input', output: 'the reader of its output', network: 'the network' };

interface Diagnosis {
  kind: keyof typeof AWAITED;
  share: number;
  file?: string | undefined;
}

export const ioBlocking: Hypothesis<Diagnosis> = {
  id: 'io-blocking',
  statement: 'It waits for a disk, the network or its input.',
  severity: 'warning',
  loses: ['blocked'],
  shareOf: shareIn('io'),
  threshold: 0.2,
  needs: 'io',
  weightOf: (values) => amountOf(values, 'wait.io'),
  finer: ['threads', 'waits'],
  costOf: shareIn('io'),
  evidence: ['wait.io', 'blocked.disk', 'io.readBytesPerSecond', 'io.writeBytesPerSecond', 'cpu.cores'],
  plotted: ['wait.io', 'io.readBytesPerSecond', 'io.writeBytesPerSecond'],

  diagnose({ own, where }) {
    const share = shareOfOwn(own, 'wait.io');
    const isMostly = (cause: Metric) => amountOf(own, cause) >= amountOf(own, 'wait.io') / 2;
    if (isMostly('blocked.disk')) return { kind: 'disk', share, file: where?.name };
    if (isMostly('blocked.pipeRead')) return { kind: 'input', share };
    return { kind: isMostly('blocked.pipeWrite') ? 'output' : 'network', share };
  },

  describe: ({ kind, share, file }, who) =>
    `${who} waits for ${AWAITED[kind]} ${percent(share)} of the time${file ? `, most of all on ${file}` : ''}.`,
};
