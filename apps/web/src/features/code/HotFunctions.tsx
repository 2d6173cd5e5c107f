import { format, type Profile } from '@scansion/protocol';
import focusStyles from '../../ui/FocusButton.module.css';
import { Meter } from '../../ui/Meter.tsx';
import tableStyles from '../../ui/Table.module.css';
import { Term } from '../../ui/Term.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import styles from './code.module.css';

export function HotFunctions({ profile }: { profile: Profile }) {
  const [params, change] = useUrlState();
  const marked = params.get('function');
  return (
    <table className={tableStyles.table} aria-label="Hot functions">
      <thead>
        <tr>
          <th>Hot function</th>
          <th colSpan={2}>
            <Term name="Samples in its own code" />
          </th>
        </tr>
      </thead>
      <tbody>
        {profile.hot.map(({ name, place, share }) => (
          <tr key={name + place}>
            <td title={`${name} ${place}`}>
              <button
                type="button"
                className={`${focusStyles.focus} ${styles.function}`}
                aria-pressed={name === marked}
                onClick={() => change({ profile: profile.id, function: name === marked ? undefined : name })}
              >
                {name}
              </button>{' '}
              <small>{place}</small>
            </td>
            <td>
              <div className={styles.meter}>
                <Meter share={share} colour="state-running" />
              </div>
            </td>
            <td>{share < 0.005 ? '<1%' : format(share, 'share')}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
