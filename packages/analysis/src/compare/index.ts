import type { Comparison } from '@scansion/protocol';
import { compareFigures, compareSettings } from './changes.ts';
import { compareFindings } from './findings.ts';
import type { ComparedRun } from './run.ts';
import { verdictOf } from './verdict.ts';

export type { ComparedRun };

export function compareRuns(a: ComparedRun, b: ComparedRun): Omit<Comparison, 'a' | 'b'> {
  return {
    ...verdictOf(a, b),
    figures: compareFigures(a, b),
    settings: compareSettings(a.job, b.job),
    findings: compareFindings(a.job, b.job),
    actions: { a: a.job.actions, b: b.job.actions },
  };
}
