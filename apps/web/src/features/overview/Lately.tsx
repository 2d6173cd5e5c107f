import { format, type Overview } from '@scansion/protocol';
import { Link } from 'react-router';
import { jobRoute } from '../../api/urls.ts';
import { Ago } from '../../ui/Ago.tsx';
import { formatChange } from '../../ui/knobValue.ts';
import { Panel } from '../../ui/Panel.tsx';
import { VerdictTag } from '../../ui/VerdictTag.tsx';
import styles from './overview.module.css';

const ACTIONS_SHOWN = 3;

/** What was last done about it all: the latest actions, and the latest placement. */
export function Lately({ overview: { actions, match } }: { overview: Overview }) {
  if (actions.length === 0 && !match) return null;
  return (
    <Panel title="Lately">
      <ul className={styles.lately}>
        {actions.slice(0, ACTIONS_SHOWN).map((action) => (
          <li key={`${action.job} ${action.id}`}>
            <Link to={jobRoute(action.job)}>{action.name}</Link>
            <span>{formatChange(action)}</span>
            {action.measuredGain !== null && <b>{format(action.measuredGain, 'gain')}</b>}
            <VerdictTag verdict={action.verdict} />
          </li>
        ))}
        {match && (
          <li>
            <Link to={jobRoute(match.job)}>{match.name}</Link>
            <span>placed on {match.chosen}</span>
            <Ago at={match.at} />
          </li>
        )}
      </ul>
    </Panel>
  );
}
