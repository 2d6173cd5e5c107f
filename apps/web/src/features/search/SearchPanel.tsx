import { formatNumber, isActive, type Job, type Search } from '@scansion/protocol';
import { useCallback, useEffect, useMemo, useRef } from 'react';
import { Meter } from '../../ui/Meter.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { Term } from '../../ui/Term.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { layOut } from './layout.ts';
import { LOOKS, type Look } from './looks.ts';
import { NodeEvidence } from './NodeEvidence.tsx';
import { Mark, SearchTree } from './SearchTree.tsx';
import styles from './search.module.css';

/** The cost is a small part of one percent, which a whole number would hide. */
const finePercent = (share: number) => `${formatNumber(100 * share)}%`;

function Cost({ search: { cost, budget, measuring }, live }: { search: Search; live: boolean }) {
  return (
    <dl className={styles.cost}>
      <div>
        <dt>
          <Term name="Cost of the search" />
        </dt>
        <dd>
          <Meter share={budget > 0 ? cost / budget : 0} colour="series-first" />
          <span>
            <b>{finePercent(cost)}</b> of the job’s CPU time, of {finePercent(budget)} allowed
          </span>
        </dd>
      </div>
      {live && (
        <div>
          <dt>Switched on</dt>
          <dd>{measuring.length > 0 ? measuring.join('; ') : 'nothing beyond the basic metrics'}</dd>
        </div>
      )}
    </dl>
  );
}

export function SearchPanel({ job }: { job: Job }) {
  const [params, change] = useUrlState();
  const places = useMemo(() => layOut(job.search.nodes), [job.search.nodes]);
  const chosen = places.find(({ node }) => node.key === params.get('node'));
  const choose = useCallback((node?: string) => change({ node }), [change]);
  const live = isActive(job);
  const tree = useRef<HTMLDivElement>(null);
  const chosenItem = useCallback(() => tree.current?.querySelector<HTMLElement>('[aria-selected="true"]'), []);
  // A link may have chosen a node that is far down, or that its own evidence would cover.
  useEffect(() => {
    chosenItem()?.scrollIntoView({ block: 'nearest' });
  }, [chosenItem, chosen?.node.key]);
  function close() {
    // The button that was pressed is about to go, so the keyboard returns to the node.
    chosenItem()?.focus({ preventScroll: true });
    choose();
  }
  const key = (
    <ul className={styles.key} aria-label="Key">
      {(Object.keys(LOOKS) as Look[]).map((look) => (
        <li key={look}>
          <Mark look={look} /> {LOOKS[look].label}
        </li>
      ))}
    </ul>
  );
  if (places.length === 0) {
    return (
      <Panel title="Search">
        <Quiet>
          {live
            ? 'The search begins with the first sample, which takes a second.'
            : 'The job ended before the search could test anything. It needs about three seconds.'}
        </Quiet>
      </Panel>
    );
  }
  return (
    <Panel title="Search" aside={key}>
      <Cost search={job.search} live={live} />
      <div ref={tree} className={styles.graph}>
        <SearchTree places={places} live={live} chosen={chosen?.node.key} onChoose={choose} />
      </div>
      {chosen ? (
        <NodeEvidence job={job} place={chosen} onClose={close} />
      ) : (
        <Quiet>
          {params.has('node')
            ? 'The search has dropped the node that was chosen. Choose another for its evidence.'
            : 'What is true is tested again on its parts. Choose a node for its evidence.'}
        </Quiet>
      )}
    </Panel>
  );
}
