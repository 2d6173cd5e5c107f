import { Button, TextInput } from '@mantine/core';
import { formatKnobRange, isActive, isCountKnob, type Job, type Knob } from '@scansion/protocol';
import { memo, useState } from 'react';
import { useCanOperate } from '../../api/identity.ts';
import { useTune } from '../../api/jobCommands.ts';
import { formatKnobValue, isAdaptive } from '../../ui/knobValue.ts';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { Term } from '../../ui/Term.tsx';
import { AutoSwitch } from './AutoSwitch.tsx';
import styles from './Knobs.module.css';

const KnobRow = memo(function KnobRow({ job, knob, settable }: { job: string; knob: Knob; settable: boolean }) {
  const [draft, setDraft] = useState<string | null>(null);
  const tune = useTune(job);
  // Where `replicas.STAGE` may break, if it must.
  const afterDot = knob.name.indexOf('.') + 1;
  return (
    <form
      className={styles.knob}
      aria-label={knob.name}
      // The server knows the bounds at this moment, and its refusal says what they are.
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (draft)
          tune.mutate(
            { knob: knob.name, value: isCountKnob(knob) ? Number(draft) : draft },
            { onSuccess: () => setDraft(null) },
          );
      }}
    >
      <div className={styles.row}>
        <div className={styles.name}>
          <h3>
            {knob.name.slice(0, afterDot)}
            <wbr />
            {knob.name.slice(afterDot)}
          </h3>
          <span>{formatKnobRange(knob)}</span>
        </div>
        <dl>
          <div>
            <dt>
              <Term name="Asked for" />
            </dt>
            <dd>{knob.requested}</dd>
          </div>
          <div>
            <dt>
              <Term name="Actual" />
            </dt>
            <dd>{knob.value}</dd>
          </div>
        </dl>
        {settable && (
          <div className={styles.setter}>
            <TextInput
              {...(isCountKnob(knob) && { type: 'number', min: knob.min, max: knob.max })}
              size="xs"
              w={64}
              aria-label={`New value of ${knob.name}`}
              value={draft ?? knob.requested}
              onChange={(event) => {
                setDraft(event.currentTarget.value);
                tune.reset();
              }}
            />
            <Button type="submit" size="xs" variant="default" disabled={!draft} loading={tune.isPending}>
              Set
            </Button>
          </div>
        )}
      </div>
      {isAdaptive(knob.name, knob.min) && (
        <Quiet>0 is {formatKnobValue(knob.name, 0)}: chunks shrink as the work runs out.</Quiet>
      )}
      {settable && draft !== null && knob.warning && <Notice tone="warning">{knob.warning}</Notice>}
      {settable && <Refused error={tune.error} />}
    </form>
  );
});

export function Knobs({ job }: { job: Job }) {
  const canOperate = useCanOperate();
  const live = isActive(job);
  return (
    <Panel title="Knobs">
      {live && (job.auto || job.knobs.length > 0) && <AutoSwitch job={job.id} on={job.auto} />}
      {job.knobs.map((knob) => (
        <div key={knob.name}>
          <KnobRow job={job.id} knob={knob} settable={canOperate && live && knob.available} />
          {live && !knob.available && <Quiet>The part of the job that obeyed this knob has ended.</Quiet>}
        </div>
      ))}
      {job.missingKnob && (job.pattern === 'farm' || !job.knobs.some(isCountKnob)) && (
        <Quiet>{job.missingKnob.text}</Quiet>
      )}
    </Panel>
  );
}
