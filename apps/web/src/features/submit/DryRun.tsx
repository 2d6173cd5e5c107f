import { format, formatCommand, type Match, type Submitted } from '@scansion/protocol';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { describeGrounds, SOURCE_LABELS } from '../../ui/allocation.ts';
import { Figures } from '../../ui/Facts.tsx';
import { briefKnobValue } from '../../ui/knobValue.ts';
import { Notice } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import styles from './submit.module.css';

const VERDICTS = {
  waiting: { text: 'It would wait in the queue.', tone: 'info' },
  never: { text: 'It would wait until a host that suits it joins.', tone: 'warning' },
} as const;

function whereOf({ batch, chosen, domains }: Match): string {
  if (chosen === null) return `It would go to ${domains?.chosen}.`;
  return batch ? `${batch.title} has room for it on ${chosen}.` : `It would start now on ${chosen}.`;
}

function Filled({ amount, source }: { amount: string; source: string }) {
  return (
    <>
      {amount} <small>{source}</small>
    </>
  );
}

/** What would become of the job if it were submitted now. */
export function DryRun({ trial: { match, spec, allocation, predicted, warnings } }: { trial: Submitted }) {
  const reserved = match.reserved ?? allocation;
  const isShort = reserved.memoryBytes < allocation.memoryBytes && allocation.memoryFrom === 'model';
  const sourceOf = (key: 'cores' | 'memoryBytes', from: keyof typeof SOURCE_LABELS) =>
    reserved[key] < allocation[key] ? `all that ${match.chosen} offers` : SOURCE_LABELS[from];
  const verdict =
    match.outcome === 'placed'
      ? {
          text: whereOf(match),
          tone: isShort ? ('warning' as const) : ('good' as const),
        }
      : VERDICTS[match.outcome];
  const seconds = match.hosts[0]?.expectedSeconds ?? predicted?.seconds?.expected;
  const figures = {
    'Cores reserved': (
      <Filled amount={format(reserved.cores, 'cores')} source={sourceOf('cores', allocation.coresFrom)} />
    ),
    'Memory reserved':
      match.batch && allocation.memoryBytes === 0 ? (
        `${match.batch.title}’s default`
      ) : (
        <Filled
          amount={format(reserved.memoryBytes, 'bytes')}
          source={sourceOf('memoryBytes', allocation.memoryFrom)}
        />
      ),
    'Expected time': (
      <Filled amount={format(seconds, 'seconds')} source={seconds ? SOURCE_LABELS.model : 'not known yet'} />
    ),
  };
  return (
    <AnswerCard label="Dry run" {...verdict} under={<p className={styles.why}>{match.summary}</p>}>
      <div className={styles.plan}>
        <Figures figures={figures} />
        <Quiet>
          It runs <code>{formatCommand(spec.command)}</code>.{' '}
          {predicted ? `The model rests on ${describeGrounds(predicted)}.` : 'No earlier run is like it.'}
        </Quiet>
        {predicted?.settings.map(({ knob, value, gain }) => (
          <Notice key={knob} tone="info">
            {knob} at {briefKnobValue(knob, value)} gave {format(gain, 'gain')} in an earlier run. The job’s page will
            offer it.
          </Notice>
        ))}
        {warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
      </div>
    </AnswerCard>
  );
}
