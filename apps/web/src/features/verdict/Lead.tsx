import type { Job } from '@scansion/protocol';
import { ViewLink } from '../../ui/ViewLink.tsx';
import styles from './verdict.module.css';

/** Leads from the answer to the node of the search that gave it. */
export function Lead({ job: { headline, findings, search } }: { job: Job }) {
  if (search.nodes.length === 0) return null;
  const top = findings.find(({ summary }) => headline.text.includes(summary));
  const node = search.nodes.findLast(({ hypothesis, focus }) => hypothesis === top?.id && focus === top.focus);
  return (
    <p className={styles.lead}>
      <ViewLink view="search" state={{ node: node?.key }}>
        {node ? 'How this was found' : 'What was tested'}
      </ViewLink>
    </p>
  );
}
