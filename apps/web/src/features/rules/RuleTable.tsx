import type { RuleSummary } from '@scansion/protocol';
import { memo } from 'react';
import { Link } from 'react-router';
import { ruleRoute } from '../../api/urls.ts';
import { ModeMenu } from '../../ui/ModeMenu.tsx';
import { HealthTag, OriginTag, recordFigures } from '../../ui/RuleTags.tsx';
import { Term } from '../../ui/Term.tsx';
import styles from './RuleTable.module.css';

const RuleRow = memo(function RuleRow({ rule }: { rule: RuleSummary }) {
  return (
    <tr>
      <td className={styles.rule}>
        <div>
          <Link to={ruleRoute(rule.id)}>{rule.id}</Link>
          <OriginTag rule={rule} />
        </div>
        <small title={rule.about}>{rule.about}</small>
      </td>
      <td className={styles.mode}>
        <ModeMenu rule={rule} />
      </td>
      <td className={styles.scope}>
        {rule.fixes ? `fixes ${rule.fixes.join(', ')}` : (rule.patterns?.join(', ') ?? 'any pattern')}
        {rule.priority !== 0 && <small>priority {rule.priority}</small>}
      </td>
      <td className={styles.health}>
        {!rule.fixes && <HealthTag rule={rule} />}
        {rule.health.note && <small title={rule.health.note}>{rule.health.note}</small>}
      </td>
      {Object.entries(recordFigures(rule.record)).map(([name, value]) => (
        <td key={name} data-label={name} data-nil={value === '0' || value === '–' || undefined}>
          {!rule.fixes && value}
        </td>
      ))}
    </tr>
  );
});

export function RuleTable({ rules }: { rules: RuleSummary[] }) {
  return (
    <table className={styles.table}>
      <thead>
        <tr>
          <th className={styles.rule}>Rule</th>
          <th className={styles.mode}>
            <Term name="Mode" />
          </th>
          <th className={styles.scope}>Runs on</th>
          <th className={styles.health}>
            <Term name="Health" />
          </th>
          <th>
            <Term name="Fired" />
          </th>
          <th>
            <Term name="Applied" />
          </th>
          <th>
            <Term name="Helped" />
          </th>
          <th>
            <Term name="Hurt" />
          </th>
          <th>
            <Term name="Prediction error" />
          </th>
        </tr>
      </thead>
      <tbody>
        {rules.map((rule) => (
          <RuleRow key={rule.id} rule={rule} />
        ))}
      </tbody>
    </table>
  );
}
