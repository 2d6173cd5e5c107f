import type { CoreClass } from '@scansion/protocol';
import { type ComparedFigure, format, qualify } from '@scansion/protocol';
import { ClassName } from '../../ui/AccountBar.tsx';
import type { TermName } from '../../ui/meanings.ts';
import { Panel } from '../../ui/Panel.tsx';
import { Term } from '../../ui/Term.tsx';
import styles from './compare.module.css';

/** Uncoloured, since more is not always worse. */
function describeChange({ a, b, unit, precision }: ComparedFigure): string {
  // A difference between figures that may have missed something says nothing.
  if (a === null || b === null || Object.values(precision ?? {}).some((each) => each !== 'exact')) return '';
  if (format(a, unit) === format(b, unit)) return 'same';
  if (Math.abs(b - a) < 0.005 * a) return '<1%';
  if (a === 0) return `+${format(b, unit)}`;
  return b >= 2 * a ? format(b / a, 'gain') : `${b > a ? '+' : '−'}${format(Math.abs(b - a) / a, 'share')}`;
}

export function FigureTable({ figures }: { figures: ComparedFigure[] }) {
  const groups = [...new Set(figures.map(({ group }) => group))];
  return (
    <Panel title="Time and needs">
      <table className={styles.figures}>
        <thead>
          <tr>
            <td />
            <th>A</th>
            <th>B</th>
            <th>Change</th>
          </tr>
        </thead>
        {groups.map((group) => (
          <tbody key={group}>
            <tr>
              <th scope="rowgroup" colSpan={4}>
                {group === 'Account' ? 'Core-seconds' : group}
              </th>
            </tr>
            {figures
              .filter((figure) => figure.group === group)
              .map((figure) => (
                <tr key={figure.name}>
                  <th scope="row">
                    {figure.group === 'Account' ? (
                      <ClassName name={figure.name.toLowerCase() as CoreClass} />
                    ) : (
                      <Term name={figure.name as TermName} />
                    )}
                  </th>
                  <td>{qualify(format(figure.a, figure.unit), figure.precision?.a)}</td>
                  <td>{qualify(format(figure.b, figure.unit), figure.precision?.b)}</td>
                  <td>{describeChange(figure)}</td>
                </tr>
              ))}
          </tbody>
        ))}
      </table>
    </Panel>
  );
}
