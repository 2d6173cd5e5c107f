import { hypothesisOf } from '@scansion/analysis/hypotheses';
import {
  CLASS_EVIDENCE,
  type CoreClass,
  format,
  formatNumber,
  type Job,
  METRICS,
  type Metric,
} from '@scansion/protocol';
import { AccountBar, ClassName, classesIn, labelOfClass } from '../../ui/AccountBar.tsx';
import { EvidenceList } from '../../ui/EvidenceList.tsx';
import { Term } from '../../ui/Term.tsx';
import styles from './account.module.css';

function ClassEvidence({ job, name }: { job: Job; name: CoreClass }) {
  const { coreSeconds, shares } = job.account;
  const findings = job.findings.filter(({ id }) => hypothesisOf(id)?.loses.includes(name));
  return (
    <section className={styles.evidence} aria-label={`Evidence for ${labelOfClass(name)}`}>
      <p>
        <b>{formatNumber(coreSeconds * shares[name])} core-seconds.</b> {METRICS[`account.${name}`].meaning}
      </p>
      {findings.map(({ id, focus, summary }) => (
        <strong key={id + focus}>{summary}</strong>
      ))}
      {name === 'unknown' && job.unavailable.map((text) => <strong key={text}>{text}</strong>)}
      <EvidenceList
        evidence={job.accountEvidence.filter((each) => CLASS_EVIDENCE[name].includes(each.name as Metric))}
      />
    </section>
  );
}

interface Props {
  job: Job;
  /** Without these, as in a report, nothing opens. */
  open?: string | null;
  onOpen?: (name: CoreClass | undefined) => void;
}

export function AccountFigure({ job, open, onOpen }: Props) {
  const { account } = job;
  if (account.coreSeconds === 0) return null;
  const classes = classesIn(account);
  const opened = classes.find((name) => name === open);
  const toggle = onOpen && ((name: CoreClass) => onOpen(name === opened ? undefined : name));
  return (
    <figure className={styles.account} aria-label="Where the time went">
      <figcaption>
        <h3>
          <Term name="Where the time went" />
        </h3>
        {formatNumber(account.coreSeconds)} core-seconds
      </figcaption>
      <AccountBar account={account} onPick={toggle} />
      <ul>
        {classes.map((name) => {
          const words = (
            <>
              <ClassName name={name} /> <b>{format(account.shares[name], 'share')}</b>
            </>
          );
          return (
            <li key={name}>
              {toggle ? (
                <button type="button" aria-expanded={name === opened} onClick={() => toggle(name)}>
                  {words}
                </button>
              ) : (
                words
              )}
            </li>
          );
        })}
      </ul>
      {opened && <ClassEvidence job={job} name={opened} />}
    </figure>
  );
}
