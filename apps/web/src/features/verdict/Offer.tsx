import { Button } from '@mantine/core';
import { format, type Recommendation } from '@scansion/protocol';
import { IconBolt } from '@tabler/icons-react';
import { memo } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { useTune } from '../../api/jobCommands.ts';
import { describeAdvice } from '../../ui/knobValue.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Term } from '../../ui/Term.tsx';
import styles from './verdict.module.css';

export const Offer = memo(function Offer({ job, recommendation }: { job: string; recommendation: Recommendation }) {
  const { id, knob, to, predictedGain, warning } = recommendation;
  const canOperate = useCanOperate();
  const tune = useTune(job);
  return (
    <section className={styles.offer} aria-label="Recommendation">
      <div className={styles.row}>
        <div className={styles.change}>
          <span>Recommended</span>
          <h3>{describeAdvice(recommendation)}</h3>
        </div>
        {predictedGain !== null && (
          <dl className={styles.gains}>
            <div data-tone="info">
              <dt>
                <Term name="Predicted gain" />
              </dt>
              <dd>{format(predictedGain, 'gain')}</dd>
            </div>
          </dl>
        )}
        {canOperate && (
          <Button
            size="md"
            leftSection={<IconBolt size={18} />}
            loading={tune.isPending}
            onClick={() => tune.mutate({ knob, value: to, recommendation: id })}
          >
            Apply
          </Button>
        )}
      </div>
      {warning && (
        <p className={styles.caution}>
          <strong>Before you apply:</strong> {warning}
        </p>
      )}
      <Refused error={tune.error} />
    </section>
  );
});
