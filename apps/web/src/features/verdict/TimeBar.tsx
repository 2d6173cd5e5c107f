import { format, type Job, TIME_USES, type TimeUse } from '@scansion/protocol';
import { Swatch } from '../../ui/Meter.tsx';
import { cssColour } from '../../ui/palette.ts';
import { Term } from '../../ui/Term.tsx';
import { STATE_LABELS } from '../../ui/threadStates.ts';
import styles from './TimeBar.module.css';

/** Less than this rounds to nothing, and would be drawn as a gap. */
const LEAST_SHARE = 0.005;

export function TimeBar({ job: { timeSpent, ranks } }: { job: Job }) {
  // Without the MPI probe, a rank that spins while it waits looks like one that computes.
  const blind = ranks.some(({ calls }) => !calls);
  const { unmeasured = [] } = timeSpent;
  const labelOf = (use: TimeUse) => {
    if (use === 'running' && blind) return 'Running or spinning';
    return use === 'idle' && unmeasured.length > 0 ? 'Idle or unknown' : STATE_LABELS[use];
  };
  const isUnknown = (use: TimeUse) => (use === 'sync' && blind) || unmeasured.includes(use);
  const totalSeconds = TIME_USES.reduce((sum, use) => sum + timeSpent[use], 0);
  if (totalSeconds === 0) return null;
  const parts = TIME_USES.map((use) => ({
    use,
    colour: `state-${use}` as const,
    share: timeSpent[use] / totalSeconds,
  }));
  return (
    <figure className={styles.time} aria-label="Where the time went">
      <figcaption>
        <h3>
          <Term name="Where the time went" />
        </h3>
        {format(totalSeconds, 'seconds')} of thread time
      </figcaption>
      <div className={styles.timeBar} aria-hidden>
        {parts
          .filter(({ share }) => share >= LEAST_SHARE)
          .map(({ use, colour, share }) => (
            <i
              key={use}
              title={`${labelOf(use)}: ${format(timeSpent[use], 'seconds')}`}
              style={{ flexGrow: 100 * share, background: cssColour(colour) }}
            />
          ))}
      </div>
      <dl>
        {parts.map(({ use, colour, share }) => (
          <div key={use}>
            <dt>
              <Swatch colour={colour} />
              {labelOf(use)}
            </dt>
            <dd>{isUnknown(use) ? 'unknown' : format(share, 'share')}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}
