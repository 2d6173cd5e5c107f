import { Group } from '@mantine/core';
import { FILTERS, formatCount, HOME_DOMAIN, type Match } from '@scansion/protocol';
import { memo } from 'react';
import { Link } from 'react-router';
import { Ago } from '../../ui/Ago.tsx';
import { CommandLine } from '../../ui/Empty.tsx';
import { Pager, usePage } from '../../ui/Pager.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { SearchBox } from '../../ui/SearchBox.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { BatchFacts } from './BatchFacts.tsx';
import { Domains } from './Domains.tsx';
import { Funnel } from './Funnel.tsx';
import { Ranking, RuledOut } from './HostVerdicts.tsx';
import styles from './match.module.css';

const HOSTS_A_PAGE = 12;

function Grounds({ match }: { match: Match }) {
  const [params] = useUrlState();
  const filter = FILTERS.find((name) => name === params.get('out'));
  // The funnel counts a host at the first filter that it fails.
  const hosts = filter ? match.hosts.filter(({ failures }) => failures[0]?.filter === filter) : match.hosts;
  const { shown, found, search, ...pager } = usePage(hosts, HOSTS_A_PAGE, ({ name }) => name);
  const [ranked, out] = [shown.filter(({ eligible }) => eligible), shown.filter(({ eligible }) => !eligible)];
  return (
    <>
      <Funnel match={match} chosen={filter} />
      {(match.hosts.length > HOSTS_A_PAGE || search) && (
        <Group justify="space-between" gap={8}>
          <Group gap={12}>
            <SearchBox label="Find a host" />
            <Quiet>{formatCount(found, 'host')}</Quiet>
          </Group>
          <Pager {...pager} />
        </Group>
      )}
      {ranked.length > 0 && <Ranking hosts={ranked} match={match} />}
      {out.length > 0 && <RuledOut hosts={out} match={match} />}
      {found === 0 && <Quiet>No host is left by this choice of step and name.</Quiet>}
    </>
  );
}

/** The evidence for a match. `past` is for one that was decided, and `summarised` for a page that lacks its sentence. */
export const MatchPanel = memo(function MatchPanel(props: { match: Match; past?: boolean; summarised?: boolean }) {
  const { match, past, summarised } = props;
  const { batch, domains } = match;
  const away = domains && domains.chosen !== HOME_DOMAIN && (domains.chosen ?? 'The domains');
  const when =
    past || batch || away ? (
      <span>
        {away || batch ? `${away || batch?.title}, as of` : 'The pool as it was'} <Ago at={match.at} />
      </span>
    ) : (
      'The pool as it is now'
    );
  return (
    <Panel title="Match" aside={when}>
      {domains && (summarised || domains.summary !== match.summary) && (
        <p className={styles.summary}>{domains.summary}</p>
      )}
      {domains && <Domains choice={domains} />}
      {summarised && match.summary !== domains?.summary && <p className={styles.summary}>{match.summary}</p>}
      {batch && <BatchFacts run={batch} />}
      {match.hosts.length > 0 && <Grounds match={match} />}
      {match.hosts.length === 0 && !batch && !away && (
        <>
          <Quiet>
            The pool has no hosts. <Link to="/hosts?add=host">Add one</Link>, or on the server’s machine run:
          </Quiet>
          <CommandLine command="scansion agent" />
        </>
      )}
    </Panel>
  );
});
