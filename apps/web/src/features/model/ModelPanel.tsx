import { format, type Model } from '@scansion/protocol';
import { memo, useCallback } from 'react';
import { EChart } from '../../charts/EChart.tsx';
import { briefKnobValue } from '../../ui/knobValue.ts';
import type { TermName } from '../../ui/meanings.ts';
import { Panel } from '../../ui/Panel.tsx';
import type { Palette } from '../../ui/palette.ts';
import { Term } from '../../ui/Term.tsx';
import { Mapping } from './Mapping.tsx';
import styles from './model.module.css';
import { modelOption, pointAt } from './modelOption.ts';

interface Setting {
  name: TermName;
  mark: string;
  value: number;
  point?: { throughput: number };
}

/** What the model expects of each setting of a knob, beside what was measured. */
export const ModelPanel = memo(function ModelPanel({ model }: { model: Model }) {
  const option = useCallback((palette: Palette) => modelOption(model, palette), [model]);
  const { knob, unit } = model;
  const measured = model.measured.map(({ value, throughput }) => `${format(throughput, unit)} at ${value}`);
  const settings: Setting[] = [
    { name: 'Now', mark: 'here', value: model.value, point: model.measured.find(({ value }) => value === model.value) },
    { name: 'Economical', mark: 'economical', value: model.economical },
    { name: 'Fastest', mark: 'fastest', value: model.fastest },
  ];
  return (
    <Panel title="Model" aside={`${unit} by ${knob}`}>
      <p className={styles.key}>
        <i data-mark="predicted" /> Predicted{' '}
        {model.curve[0]?.high !== undefined && (
          <>
            <i data-mark="band" /> 95% band{' '}
          </>
        )}
        <i data-mark="measured" /> Measured
      </p>
      <div className={styles.canvas} role="img" aria-label={`Measured: ${measured.join(', ') || 'nothing yet'}`}>
        <EChart option={option} />
      </div>
      <dl className={styles.settings}>
        {settings.map(({ name, mark, value, point = pointAt(model, value) }) => (
          <div key={name}>
            <dt>
              <i data-mark={mark} />
              <Term name={name} />
            </dt>
            <dd>{briefKnobValue(knob, value)}</dd>
            <dd>{format(point?.throughput, unit)}</dd>
          </div>
        ))}
      </dl>
      {model.mapping && <Mapping mapping={model.mapping} />}
    </Panel>
  );
});
