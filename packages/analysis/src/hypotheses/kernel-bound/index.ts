import { format, type MetricValues, splitCores } from '@scansion/protocol';
import { amountOf } from '../../time-spent.ts';
import { formatRate, percent, shareOfBusy } from '../figures.ts';
import type { Hypothesis } from '../hypothesis.ts';

/** Roughly what each costs the kernel. They only choose which cause is named. */
const SECONDS = { fault: 1e-6, call: 0.3e-6, byte: 0.3e-9, switch: 3e-6 };
/** A cause that would explain less of the system time than this is not named. */
const LEAST_EXPLAINED = 0.1;

interface Diagnosis {
  kind: 'faults' | 'transfers' | 'switches' | 'calls';
  share: number;
  perSecond: number;
  bytesPerSecond: number;
  call: string | undefined;
}

const kernelOf = (values: MetricValues) =>
  Math.max(0, amountOf(values, 'cpu.systemCores') - amountOf(values, 'code.waitingSystemCores'));
const shareOf = (job: MetricValues) => shareOfBusy(job, splitCores(job).kernel);

export const kernelBound: Hypothesis<Diagnosis> = {
  id: 'kernel-bound',
  statement: 'Page faults or system calls take the time.',
  severity: 'warning',
  loses: ['kernel'],
  shareOf,
  threshold: 0.35,
  whole: 'of its CPU time',
  weightOf: kernelOf,
  finer: ['profile'],
  role: 'systemCall',
  costOf: shareOf,
  evidence: ['cpu.systemCores', 'cpu.cores', 'memory.faultsPerSecond', 'io.callsPerSecond', 'cpu.switchesPerSecond'],
  plotted: ['cpu.systemCores', 'cpu.cores', 'memory.faultsPerSecond'],
  diagnose({ own, where }) {
    const [faults, calls, switches] = [
      amountOf(own, 'memory.faultsPerSecond'),
      amountOf(own, 'io.callsPerSecond'),
      amountOf(own, 'cpu.switchesPerSecond'),
    ];
    const bytesPerSecond = amountOf(own, 'io.readBytesPerSecond') + amountOf(own, 'io.writeBytesPerSecond');
    // A huge page is one fault, and takes far longer. With no call in sight, faults are all that is left.
    const unexplained = {
      kind: where || faults < 100 || amountOf(own, 'disk.writeBytesPerSecond') > 0 ? 'calls' : 'faults',
      perSecond: faults,
      cores: LEAST_EXPLAINED * kernelOf(own),
    } as const;
    const { kind, perSecond } = [
      { kind: 'faults', perSecond: faults, cores: faults * SECONDS.fault } as const,
      { kind: 'transfers', perSecond: calls, cores: calls * SECONDS.call + bytesPerSecond * SECONDS.byte } as const,
      { kind: 'switches', perSecond: switches, cores: switches * SECONDS.switch } as const,
      unexplained,
    ].reduce((most, each) => (each.cores > most.cores ? each : most));
    return { kind, perSecond, bytesPerSecond, share: shareOfBusy(own, kernelOf(own)), call: where?.name };
  },
  describe({ kind, share, perSecond, bytesPerSecond, call }, who) {
    const rate = formatRate(perSecond);
    const cause = {
      faults: `on ${rate} page faults a second`,
      transfers: `on ${rate} reads and writes a second, which move ${format(bytesPerSecond, 'bytes/s')}`,
      switches: `on ${rate} context switches a second`,
      calls: call ? `on system calls, most of all ${call}` : 'on system calls other than reads and writes',
    }[kind];
    return `${who} spends ${percent(share)} of its CPU time in the kernel, ${cause}.`;
  },
};
