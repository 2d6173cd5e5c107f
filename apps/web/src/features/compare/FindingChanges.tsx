import { type ComparedFinding, formatSeconds } from '@scansion/protocol';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { Tag, TONE_ICONS, type Tone } from '../../ui/Tag.tsx';
import styles from './compare.module.css';

const LOOKS: Record<ComparedFinding['change'], { label: string; tone: Tone }> = {
  new: { label: 'New in B', tone: 'warning' },
  costlier: { label: 'Costlier', tone: 'warning' },
  gone: { label: 'Gone in B', tone: 'good' },
  cheaper: { label: 'Cheaper', tone: 'good' },
  same: { label: 'In both', tone: 'plain' },
};

/** Useful work has no cost, and a rule need not give one. */
function describeCost({ id, severity, a, b }: ComparedFinding): string {
  const costs = Object.entries({ A: a, B: b }).flatMap(([run, lost]) =>
    lost ? `${formatSeconds(lost)} in ${run}` : [],
  );
  return severity === 'info' || costs.length === 0 ? id : `${id} cost ${costs.join(' and ')}`;
}

export function FindingChanges({ findings }: { findings: ComparedFinding[] }) {
  return (
    <Panel title="Findings">
      {findings.length === 0 ? (
        <Quiet>Nothing was found in either run.</Quiet>
      ) : (
        <ul className={styles.findings}>
          {findings.map((finding) => {
            const tone = finding.severity === 'info' ? 'plain' : LOOKS[finding.change].tone;
            return (
              <li key={finding.id + finding.focus}>
                <Tag tone={tone} icon={TONE_ICONS[tone]}>
                  {LOOKS[finding.change].label}
                </Tag>
                <div>
                  <strong>{finding.summary}</strong>
                  <Quiet>{describeCost(finding)}</Quiet>
                </div>
              </li>
            );
          })}
        </ul>
      )}
    </Panel>
  );
}
