import { type Finding, focusLabel, format, formatCount, isWork, programOf, stillHolds } from '@scansion/protocol';
import { memo } from 'react';
import { EvidenceList } from '../../ui/EvidenceList.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { RuleLink } from '../../ui/RuleLink.tsx';
import { Tag, TONE_ICONS } from '../../ui/Tag.tsx';
import { formatMoment } from '../../ui/time.ts';
import styles from './history.module.css';

const SHOWN_SPANS = 4;

function describeSpan({ fromSeconds, toSeconds }: Finding['spans'][number]): string {
  return toSeconds === null
    ? `since ${formatMoment(fromSeconds)}`
    : `from ${formatMoment(fromSeconds)} to ${formatMoment(toSeconds)}`;
}

/** Those that the finding's own sentence is about. */
function describeSpans({ spans }: Finding): string {
  const own = spans.filter(({ summary }) => summary === undefined);
  const latest = own.slice(-SHOWN_SPANS).map(describeSpan);
  return `${own.length > SHOWN_SPANS ? `${own.length} times, lately ` : ''}${latest.join(', ')}`;
}

/** The process is that of the last span, and may not be that of the others. */
function subjectOf({ focus, spans }: Finding): string {
  return focusLabel(spans.at(-1)?.summary === undefined ? focus : programOf(focus));
}

function OtherSpans({ finding: { spans } }: { finding: Finding }) {
  const others = spans.filter(({ summary }) => summary !== undefined);
  const unlisted = others.length - SHOWN_SPANS;
  return (
    <>
      {others.slice(-SHOWN_SPANS).map((span) => (
        <Quiet key={span.fromSeconds}>
          Also {describeSpan(span)}: {span.summary}
        </Quiet>
      ))}
      {unlisted > 0 && <Quiet>And {formatCount(unlisted, 'time')} before those.</Quiet>}
    </>
  );
}

/** Useful work has no cost, and a rule need not give one. */
function Cost({ finding: { id, cost, lostSeconds } }: { finding: Finding }) {
  if (isWork(id) || cost === 0) return null;
  return (
    <p className={styles.cost}>
      <b>{format(lostSeconds, 'seconds')} lost</b>
      <span>{format(cost, 'share')} of the time while it holds</span>
    </p>
  );
}

/** Without `job`, as in a report, it links to nothing. */
export const Findings = memo(function Findings({ job, findings }: { job?: string; findings: Finding[] }) {
  return (
    <Panel title="Findings">
      {findings.length === 0 ? (
        <Quiet>Neither the search nor a rule has found anything to report.</Quiet>
      ) : (
        <ol className={styles.entries}>
          {findings.map((finding) => (
            <li key={finding.id + finding.focus}>
              <time>{formatMoment(finding.spans[0]?.fromSeconds ?? 0)}</time>
              <div>
                <p className={styles.line}>
                  <strong>{finding.summary}</strong>
                  <Tag tone={finding.severity} icon={TONE_ICONS[finding.severity]}>
                    {finding.id}
                  </Tag>
                </p>
                <Cost finding={finding} />
                <Quiet>
                  {stillHolds(finding) ? 'Holds' : 'Held'} for {subjectOf(finding)} {describeSpans(finding)}
                  {job && finding.rule && ' · '}
                  {job && <RuleLink job={job} finding={finding} />}
                </Quiet>
                <OtherSpans finding={finding} />
                {finding.fix && <Quiet>Fix: {finding.fix.summary}</Quiet>}
                {finding.evidence.length > 0 && (
                  <details>
                    <summary>Evidence</summary>
                    <EvidenceList evidence={finding.evidence} />
                  </details>
                )}
              </div>
            </li>
          ))}
        </ol>
      )}
    </Panel>
  );
});
