import { format, type Sweep } from '@scansion/protocol';
import { Panel } from '../../ui/Panel.tsx';
import styles from './sweep.module.css';

/** Of the first two names, with any others as in the best setting. */
export function HeatMap({
  sweep: {
    names: [down, across, ...rest],
    settings,
    best,
  },
}: {
  sweep: Sweep;
}) {
  if (down === undefined || across === undefined || !best?.gain) return null;
  const shown = settings.filter(({ values }) => rest.every((name) => values[name] === best.values[name]));
  const valuesOf = (name: string) => [...new Set(shown.map(({ values }) => values[name]))];
  const [rows, columns] = [valuesOf(down), valuesOf(across)];
  const gains = new Map(shown.map(({ values, gain }) => [JSON.stringify([values[down], values[across]]), gain]));
  const [least, most] = [Math.min(...shown.flatMap(({ gain }) => gain ?? [])), best.gain];
  const shadeOf = (gain: number | null | undefined) => (gain ? 6 + (40 * (gain - least)) / (most - least || 1) : 0);
  return (
    <Panel title="Gain by setting" aside={`${down} down, ${across} across`}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section className={styles.scrolls} aria-label="Heat map" tabIndex={0}>
        <table className={styles.heat}>
          <thead>
            <tr>
              <td />
              {columns.map((column) => (
                <th key={column}>{column}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row}>
                <th scope="row">{row}</th>
                {columns.map((column) => {
                  const gain = gains.get(JSON.stringify([row, column]));
                  return (
                    <td
                      key={column}
                      data-best={gain === most || undefined}
                      style={{ background: `color-mix(in srgb, var(--accent) ${shadeOf(gain)}%, var(--sunken))` }}
                    >
                      {format(gain, 'gain')}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </Panel>
  );
}
