import { format, type Recommendation } from '@scansion/protocol';
import { IconBolt } from '@tabler/icons-react';
import { useCanOperate } from '../../../api/identity.ts';
import { useTune } from '../../../api/jobCommands.ts';
import { describeAdvice } from '../../../ui/knobValue.ts';
import styles from './figures.module.css';

export function Advice({ job, advice }: { job: string; advice: Recommendation }) {
  const { id, knob, to, predictedGain, warning } = advice;
  const canOperate = useCanOperate();
  const tune = useTune(job);
  const caution = tune.error?.message ?? (canOperate && warning);
  return (
    <div className={styles.advice} data-tone="info">
      <h3>{describeAdvice(advice)}</h3>
      <div className={styles.offer}>
        {predictedGain !== null && (
          <dl className={styles.figures}>
            <div data-large={canOperate ? undefined : ''} data-tone="info">
              <dt>Predicted gain</dt>
              <dd>{format(predictedGain, 'gain')}</dd>
            </div>
          </dl>
        )}
        {canOperate && (
          <button
            type="button"
            disabled={tune.isPending}
            onClick={() => tune.mutate({ knob, value: to, recommendation: id })}
          >
            <IconBolt aria-hidden /> Apply
          </button>
        )}
      </div>
      {caution && <p role={tune.error ? 'alert' : undefined}>{caution}</p>}
    </div>
  );
}
