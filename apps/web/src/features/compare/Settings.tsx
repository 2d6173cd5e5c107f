import type { ComparedSetting } from '@scansion/protocol';
import { Fragment } from 'react';
import { Facts } from '../../ui/Facts.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import styles from './compare.module.css';

const nameOf = ({ kind, name }: ComparedSetting) => (kind === 'label' ? `Label ${name}` : name);

function Value({ kind, value }: { kind: ComparedSetting['kind']; value: string | null }) {
  if (value === null) return '–';
  return kind === 'command' || kind === 'directory' ? <code>{value}</code> : value;
}

export function Settings({ settings }: { settings: ComparedSetting[] }) {
  const changed = settings.filter(({ isChanged }) => isChanged);
  const same = settings.filter(({ isChanged }) => !isChanged);
  return (
    <Panel title="Settings">
      {changed.length === 0 ? (
        <Quiet>The knobs, command, host and labels were the same.</Quiet>
      ) : (
        <table className={styles.settings}>
          <thead>
            <tr>
              <th>Changed</th>
              <th>A</th>
              <th>B</th>
            </tr>
          </thead>
          <tbody>
            {changed.map((setting) => (
              <tr key={setting.kind + setting.name}>
                <th scope="row">{nameOf(setting)}</th>
                <td>
                  <Value kind={setting.kind} value={setting.a} />
                </td>
                <td>
                  <Value kind={setting.kind} value={setting.b} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {same.length > 0 && (
        <details className={styles.same}>
          <summary>The same in both</summary>
          <Facts>
            {same.map((setting) => (
              <Fragment key={setting.kind + setting.name}>
                <dt>{nameOf(setting)}</dt>
                <dd>
                  <Value kind={setting.kind} value={setting.b} />
                </dd>
              </Fragment>
            ))}
          </Facts>
        </details>
      )}
    </Panel>
  );
}
