// A sweep's result. It needs no provider, so its report has it too.
import {
  CORE_CLASSES,
  format,
  formatInterval,
  formatValues,
  noteOnSetting,
  type Sweep,
  type SweepSetting,
} from '@scansion/protocol';
import type { ReactNode } from 'react';
import { AccountBar, ClassName, classesIn } from '../../ui/AccountBar.tsx';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { HeatMap } from './HeatMap.tsx';
import styles from './sweep.module.css';

interface Props {
  sweep: Sweep;
  chart: ReactNode;
  nameOf?: (setting: SweepSetting) => ReactNode;
}

function Settings({ sweep, nameOf = ({ values }) => formatValues(values) }: Omit<Props, 'chart'>) {
  const seen = new Set(sweep.settings.flatMap(({ account }) => (account ? classesIn(account) : [])));
  const key = CORE_CLASSES.filter((name) => seen.has(name)).map((name) => <ClassName key={name} name={name} />);
  return (
    <Panel title="Settings" aside={<span className={styles.key}>{key}</span>}>
      <table className={styles.table}>
        <thead>
          <tr>
            <th>Setting</th>
            <th data-wide>Runs</th>
            <th>Median</th>
            <th>Gain</th>
            <th data-wide>95% interval</th>
            <th>Its cores</th>
          </tr>
        </thead>
        <tbody>
          {sweep.settings.map((setting) => (
            <tr key={setting.number}>
              <td>
                {nameOf(setting)} <small>{noteOnSetting(setting, sweep)}</small>
              </td>
              <td data-wide>{setting.jobs.length}</td>
              <td>{format(setting.medianSeconds, 'seconds')}</td>
              <td>{format(setting.gain, 'gain')}</td>
              <td data-wide>{formatInterval(setting)}</td>
              <td className={styles.account}>
                {setting.account?.coreSeconds ? <AccountBar account={setting.account} /> : null}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}

export function SweepView({ sweep, chart, nameOf }: Props) {
  const { headline, economical, scaling } = sweep;
  const under = economical && (
    <Quiet>
      The most economical is {formatValues(economical.values)}, weighing the cores that it keeps busy against its time.
    </Quiet>
  );
  return (
    <>
      <AnswerCard label="Verdict" {...headline} under={under} />
      <div className={styles.figures}>
        {scaling && (
          <Panel title="Scaling" aside={`gain by ${scaling.name}`}>
            <div
              role="img"
              aria-label={scaling.measured.map(([n, gain]) => `${format(gain, 'gain')} at ${n}`).join(', ')}
            >
              {chart}
            </div>
            <Quiet>
              The dots are measured, and the dashed line is the ideal.
              {scaling.fitted.length > 0 && ' The curve is the Universal Scalability Law, fitted to them.'}
            </Quiet>
          </Panel>
        )}
        <HeatMap sweep={sweep} />
      </div>
      <Settings sweep={sweep} nameOf={nameOf} />
    </>
  );
}
