import { type Filter, formatCount, type Match } from '@scansion/protocol';
import { useUrlState } from '../../ui/useUrlState.ts';
import styles from './Funnel.module.css';
import { FILTER_LABELS } from './looks.ts';

function Step({ label, before, left, all }: { label: string; before: number; left: number; all: number }) {
  // One host in a thousand must still be seen.
  const width = (count: number) => (count > 0 ? `max(3px, ${(100 * count) / all}%)` : 0);
  return (
    <>
      <span>{label}</span>
      <span className={styles.bar} aria-hidden>
        <i style={{ width: width(left) }} />
        <i style={{ width: width(before - left) }} />
      </span>
      <b>{left}</b>
      <span className={styles.out}>{before > left && `${before - left} out`}</span>
    </>
  );
}

/** How many hosts each filter leaves. A step that rules some out narrows the list of hosts to those. */
export function Funnel({
  match: { funnel, hosts, batch, domains },
  chosen,
}: {
  match: Match;
  chosen: Filter | undefined;
}) {
  const [, change] = useUrlState();
  const all = hosts.length;
  return (
    <ol className={styles.funnel} aria-label={`Funnel of ${formatCount(all, 'host')}`}>
      <li>
        <div>
          <Step
            label={batch ? `In ${batch.title}` : domains ? 'On offer' : 'In the pool'}
            before={all}
            left={all}
            all={all}
          />
        </div>
      </li>
      {funnel.map(({ filter, left }, index) => {
        const before = funnel[index - 1]?.left ?? all;
        const step = <Step label={FILTER_LABELS[filter]} before={before} left={left} all={all} />;
        return (
          <li key={filter}>
            {before > left || filter === chosen ? (
              <button
                type="button"
                aria-pressed={filter === chosen}
                title={filter === chosen ? 'List every host' : 'List only the hosts that are out here'}
                onClick={() => change({ out: filter === chosen ? undefined : filter, page: undefined })}
              >
                {step}
              </button>
            ) : (
              <div>{step}</div>
            )}
          </li>
        );
      })}
    </ol>
  );
}
