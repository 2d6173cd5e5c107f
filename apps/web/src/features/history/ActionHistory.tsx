import { type Action, format } from '@scansion/protocol';
import { memo } from 'react';
import { formatChange } from '../../ui/knobValue.ts';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { formatMoment } from '../../ui/time.ts';
import { VerdictTag } from '../../ui/VerdictTag.tsx';
import styles from './history.module.css';

function describeOutcome({ predictedGain, measuredGain, interval, before, after }: Action): string {
  const range = interval ? ` (${format(interval[0], 'gain')} to ${format(interval[1], 'gain')})` : '';
  return [
    predictedGain !== null && `predicted ${format(predictedGain, 'gain')}`,
    measuredGain !== null && `measured ${format(measuredGain, 'gain')}${range}`,
    before && after && `${format(before.value, before.unit)} → ${format(after.value, after.unit)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export const ActionHistory = memo(function ActionHistory({
  actions,
  tunable,
}: {
  actions: Action[];
  tunable: boolean;
}) {
  return (
    <Panel title="Actions">
      {actions.length === 0 ? (
        <Quiet>
          No knob has been changed.
          {tunable && (
            <>
              {' '}
              Apply a recommendation, set a knob, or run <code>scansion tune JOB KNOB=VALUE</code>.
            </>
          )}
        </Quiet>
      ) : (
        <ol className={styles.entries}>
          {actions
            .toSorted((a, b) => b.id - a.id)
            .map((action) => (
              <li key={action.id}>
                <time>{formatMoment(action.atSeconds)}</time>
                <div>
                  <p className={styles.line}>
                    <strong>{formatChange(action)}</strong>
                    <VerdictTag verdict={action.verdict} />
                    <span>{describeOutcome(action)}</span>
                  </p>
                  <Quiet>
                    By {action.who}: {action.why}
                  </Quiet>
                  {action.note && <Quiet>{action.note}</Quiet>}
                </div>
              </li>
            ))}
        </ol>
      )}
    </Panel>
  );
});
