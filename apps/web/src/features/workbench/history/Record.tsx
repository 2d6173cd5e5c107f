import { formatCount, type RuleDetail } from '@scansion/protocol';
import { Link } from 'react-router';
import { jobRoute } from '../../../api/urls.ts';
import { ChoiceLink } from '../../../ui/ChoiceLink.tsx';
import { Figures } from '../../../ui/Facts.tsx';
import { ModeTag } from '../../../ui/ModeMenu.tsx';
import { Panel, Quiet } from '../../../ui/Panel.tsx';
import { recordFigures } from '../../../ui/RuleTags.tsx';
import { Tag } from '../../../ui/Tag.tsx';
import { formatMoment } from '../../../ui/time.ts';
import { formatProposal } from '../vocabulary.ts';
import styles from './history.module.css';

export function Record({ rule: { record, firings, fixes } }: { rule: RuleDetail }) {
  const shadow = record.inShadow > 0 ? `, ${formatCount(record.inShadow, 'time')} in shadow` : '';
  return (
    <Panel title="How it has done" aside={record.fired > 0 && `Fired on ${formatCount(record.jobs, 'job')}${shadow}`}>
      <div className={styles.figures}>
        <Figures figures={recordFigures(record)} />
      </div>
      {firings.length === 0 ? (
        <Quiet>
          {fixes ? 'A fix counts as applied each time that a rerun tries it.' : 'It has not fired on any job yet.'}
        </Quiet>
      ) : (
        <ol className={styles.firings} aria-label="Recent firings">
          {firings.map(({ job, name, atSeconds, isShadow, summary, proposal }, index) => (
            <li key={index}>
              <div>
                <Link className={styles.job} to={jobRoute(job)}>
                  {name}
                </Link>
                {proposal && <Tag tone="info">{formatProposal(proposal)}</Tag>}
                {isShadow && <ModeTag mode="shadow" />}
                <Quiet>{summary}</Quiet>
              </div>
              <ChoiceLink state={{ job, at: atSeconds }} chosen={false}>
                Inspect {formatMoment(atSeconds)}
              </ChoiceLink>
            </li>
          ))}
        </ol>
      )}
    </Panel>
  );
}
