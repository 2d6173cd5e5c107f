import type { Job } from '@scansion/protocol';
import { RuleLink } from '../../ui/RuleLink.tsx';
import { ViewLink } from '../../ui/ViewLink.tsx';
import styles from './verdict.module.css';

/** Leads from the answer to the rule, or the node of the search, that gave it. */
export function Lead({ job: { id, headline, findings, search } }: { job: Job }) {
  const top = findings.find(({ id, focus }) => id === headline.finding?.id && focus === headline.finding.focus);
  const own = search.nodes.filter(({ hypothesis }) => hypothesis === top?.id);
  // A finding about a thread or a task has no node of that focus.
  const node = own.findLast(({ focus }) => focus === top?.focus) ?? own.find(({ state }) => state === 'true');
  const hasSearch = search.nodes.length > 0;
  if (!hasSearch && !top?.rule) return null;
  return (
    <p className={styles.lead}>
      {hasSearch && (
        <ViewLink view="search" state={{ node: node?.key }}>
          {node ? 'How this was found' : 'What was tested'}
        </ViewLink>
      )}
      {top && <RuleLink job={id} finding={top} />}
    </p>
  );
}
