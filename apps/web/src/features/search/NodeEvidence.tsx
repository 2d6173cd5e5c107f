import { CloseButton } from '@mantine/core';
import { hypothesisOf } from '@scansion/analysis/hypotheses';
import { focusLabel, format, type Job } from '@scansion/protocol';
import { useSeriesList } from '../../api/jobData.ts';
import { EvidenceList } from '../../ui/EvidenceList.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { formatSeries } from '../../ui/seriesAddress.ts';
import { Tag } from '../../ui/Tag.tsx';
import { formatMoment } from '../../ui/time.ts';
import { ViewLink } from '../../ui/ViewLink.tsx';
import type { Placed } from './layout.ts';
import { kindOf, LOOKS, lookOf, nameOf, toneOf } from './looks.ts';
import { seriesBehind } from './nodeSeries.ts';
import styles from './search.module.css';

/** What a node's share is a share of. */
function wholeOf({ node, ancestors: [parent] }: Placed): string {
  if (kindOf(node.focus) === 'function') return 'of the samples';
  if (parent && kindOf(node.focus) !== 'host')
    return `of the total for ${parent.parent === null ? 'the job' : nameOf(parent.focus)}`;
  return hypothesisOf(node.hypothesis)?.whole ?? 'of the time';
}

function Gauge({ share, threshold, whole }: { share: number; threshold: number | null; whole: string }) {
  const percent = (value: number) => `${100 * Math.min(1, value)}%`;
  return (
    <div className={styles.gauge}>
      <p>
        <span>
          <b>{format(share, 'share')}</b> {whole}
        </span>
        {threshold !== null && <span>true above {format(threshold, 'share')}</span>}
      </p>
      <div aria-hidden>
        <span style={{ width: percent(share) }} />
        {threshold !== null && <i style={{ left: percent(threshold) }} />}
      </div>
    </div>
  );
}

export function NodeEvidence({ job, place, onClose }: { job: Job; place: Placed; onClose: () => void }) {
  const { node } = place;
  const { label, icon } = LOOKS[lookOf(node)];
  const list = useSeriesList(job).data;
  const series = list ? seriesBehind(place, list) : [];
  const kind = kindOf(node.focus);
  const finding = job.findings.find(({ id, focus }) => id === node.hypothesis && focus === node.focus);
  const claim = hypothesisOf(node.hypothesis)?.statement;
  return (
    <section className={styles.evidence} data-tone={toneOf(node)} aria-label="Evidence of the node">
      <header>
        <h3>
          {node.hypothesis} <span>on</span> {nameOf(node.focus)}
        </h3>
        <Tag tone={toneOf(node)} icon={icon}>
          {label}
          {node.current && ` since ${formatMoment(node.sinceSeconds)}`}
        </Tag>
        <CloseButton size="sm" aria-label="Close the evidence" onClick={onClose} />
      </header>
      <div className={styles.reading}>
        <Quiet>{claim ? `Hypothesis: ${claim.replace(/^./, (first) => first.toLowerCase())}` : finding?.summary}</Quiet>
        {node.share !== null && <Gauge share={node.share} threshold={node.threshold} whole={wholeOf(place)} />}
        {claim && node.current && node.share !== null && <Quiet>These figures are of the last three samples.</Quiet>}
        {!node.current && <Quiet>It is no longer tested. These figures are from when it last held.</Quiet>}
        {node.note && <Notice tone="plain">{node.note}</Notice>}
        <p className={styles.links}>
          {series.length > 0 && (
            <ViewLink view="explore" state={{ series: series.map(formatSeries) }}>
              Plot its metrics
            </ViewLink>
          )}
          {kind === 'function' && (
            <ViewLink view="code" state={{ function: focusLabel(node.focus), profile: undefined, frame: undefined }}>
              See it in the flame graph
            </ViewLink>
          )}
          {kind && <code>{node.focus}</code>}
        </p>
      </div>
      {node.evidence.length > 0 && <EvidenceList evidence={node.evidence} />}
    </section>
  );
}
