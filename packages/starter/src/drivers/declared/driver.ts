// A program that uses one of our libraries. It publishes its own pattern and knobs, and reports counters of its work.
import type { Pattern, Work } from '@scansion/protocol';
import type { DriverKind } from '../driver.ts';
import { DeclaredWork } from './work.ts';

export const declared: DriverKind = ({ channel, displaceLater }) => {
  const work = new DeclaredWork();
  channel.on('pattern', (pattern) => {
    work.lastStage = (pattern as Pattern).stages?.at(-1);
  });
  channel.on('work.*', (report, attribute) => {
    work.report(attribute, report as Work, performance.now() / 1000);
    displaceLater();
  });
  return {
    get isDeclared() {
      return work.isActive;
    },
    get taskCount() {
      return work.taskCount;
    },
    take: ({ jobCores }) => work.take(jobCores),
    takeSpans: () => work.takeSpans(),
  };
};
