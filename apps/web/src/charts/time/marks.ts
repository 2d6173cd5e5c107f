import { focusLabel, type Job, type Severity } from '@scansion/protocol';
import { formatChange } from '../../ui/knobValue.ts';

/** What is marked on every chart's time axis. */
export interface Marks {
  actions: { atSeconds: number; label: string }[];
  findings: { id: string; focus: string; fromSeconds: number; toSeconds: number; label: string; severity: Severity }[];
}

export function marksOf(job: Pick<Job, 'actions' | 'findings'>, endSeconds: number): Marks {
  return {
    actions: job.actions.map((action) => ({ atSeconds: action.atSeconds, label: formatChange(action) })),
    findings: job.findings.flatMap(({ id, focus, severity, spans }) =>
      spans.map(({ fromSeconds, toSeconds }) => ({
        id,
        focus,
        fromSeconds,
        toSeconds: toSeconds ?? endSeconds,
        label: `${id} on ${focusLabel(focus)}`,
        severity,
      })),
    ),
  };
}

/** The labels of the marks at a moment. An action has no width, so it counts when it is within reach. */
export function marksAt({ actions, findings }: Marks, seconds: number, reachSeconds: number): string[] {
  const near = [
    ...actions.filter(({ atSeconds }) => Math.abs(atSeconds - seconds) <= reachSeconds),
    ...findings.filter(({ fromSeconds, toSeconds }) => fromSeconds <= seconds && seconds <= toSeconds),
  ];
  return [...new Set(near.map(({ label }) => label))];
}
