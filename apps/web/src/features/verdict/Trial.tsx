import { Button } from '@mantine/core';
import { type Action, format, type Throughput } from '@scansion/protocol';
import { IconArrowBackUp } from '@tabler/icons-react';
import { memo } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { useUndo } from '../../api/jobCommands.ts';
import { formatChange } from '../../ui/knobValue.ts';
import { Meter } from '../../ui/Meter.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { Term } from '../../ui/Term.tsx';
import { formatMoment } from '../../ui/time.ts';
import { VERDICT_LOOKS, VerdictTag } from '../../ui/VerdictTag.tsx';
import styles from './verdict.module.css';

function Rate({ name, rate, most }: { name: 'Before' | 'After'; rate: Throughput | null; most: number }) {
  return (
    <>
      <span>{name}</span>
      <Meter
        share={most > 0 ? (rate?.value ?? 0) / most : 0}
        colour={name === 'After' ? 'series-first' : 'series-guide'}
      />
      <b>{rate ? format(rate.value, rate.unit) : '–'}</b>
    </>
  );
}

/** The latest action, with what was predicted beside what was measured. */
export const Trial = memo(function Trial(props: { job: string; action: Action; undoable: boolean }) {
  const { id, verdict, before, after, interval, ...action } = props.action;
  const canOperate = useCanOperate();
  const undo = useUndo(props.job);
  const most = Math.max(before?.value ?? 0, after?.value ?? 0);
  return (
    <section className={styles.trial} aria-label="Latest action">
      <div className={styles.row}>
        <div className={styles.change}>
          <span>
            {action.undoes === null ? 'Changed' : 'Undone'} at {formatMoment(action.atSeconds)} by {action.who}
          </span>
          <h3>
            {formatChange(props.action)}{' '}
            <span role="status">
              <VerdictTag verdict={verdict} />
            </span>
          </h3>
        </div>
        <dl className={styles.gains}>
          <div>
            <dt>
              <Term name="Predicted gain" label="Predicted" />
            </dt>
            <dd>{format(action.predictedGain, 'gain')}</dd>
          </div>
          <div data-tone={VERDICT_LOOKS[verdict].tone}>
            <dt>
              <Term name="Measured gain" label="Measured" />
            </dt>
            <dd>{format(action.measuredGain, 'gain')}</dd>
          </div>
        </dl>
        {(before || after) && (
          <div className={styles.rates}>
            <Rate name="Before" rate={before} most={most} />
            <Rate name="After" rate={after} most={most} />
            {interval && (
              <p>
                <Term name="95% interval" /> {format(interval[0], 'gain')} to {format(interval[1], 'gain')}
              </p>
            )}
          </div>
        )}
        {canOperate && props.undoable && (
          <Button
            variant={verdict === 'hurt' ? 'filled' : 'default'}
            leftSection={<IconArrowBackUp size={17} />}
            loading={undo.isPending}
            onClick={() => undo.mutate(id)}
          >
            Undo
          </Button>
        )}
      </div>
      {action.who === 'auto' && <Quiet>{action.why}</Quiet>}
      {action.note && <Quiet>{action.note}</Quiet>}
      <Refused error={undo.error} />
    </section>
  );
});
