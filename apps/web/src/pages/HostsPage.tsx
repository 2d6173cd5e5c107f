import { Group, VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { clustersIn, formatCount, type Host, type HostList } from '@scansion/protocol';
import { AddHostButton, AddHostDialog } from '../features/hosts/AddHost.tsx';
import { Benchmarks } from '../features/hosts/Benchmarks.tsx';
import { ClusterHosts } from '../features/hosts/ClusterHosts.tsx';
import { HostDetail } from '../features/hosts/HostDetail.tsx';
import { HostTable } from '../features/hosts/HostTable.tsx';
import { Idleness, useLoadView } from '../features/hosts/Idleness.tsx';
import { Peers } from '../features/hosts/Peers.tsx';
import { PoolAnswer } from '../features/hosts/PoolAnswer.tsx';
import { useTopic } from '../live/useTopic.ts';
import { CHOSEN_ID } from '../ui/ChoiceLink.tsx';
import { CommandLine, Empty } from '../ui/Empty.tsx';
import { Loading } from '../ui/Loading.tsx';
import { labelsOf } from '../ui/labels.ts';
import { Notice, Refused } from '../ui/Notice.tsx';
import { Pager, usePage } from '../ui/Pager.tsx';
import { Quiet } from '../ui/Panel.tsx';
import { SearchBox } from '../ui/SearchBox.tsx';
import { useUrlState } from '../ui/useUrlState.ts';
import styles from './PoolPages.module.css';

const HOSTS_A_PAGE = 16;

const wordsOf = (host: Host) => [host.name, host.state, host.draining ? 'draining' : '', ...labelsOf(host)].join(' ');

function NoHostsYet({ besideOthers }: { besideOthers: boolean }) {
  return (
    <Empty level={2} title={besideOthers ? 'No hosts with an agent yet' : 'No hosts yet'}>
      <p>A host runs the pool’s jobs while its owner leaves it idle. To offer the server’s own machine, run there:</p>
      <CommandLine command="scansion agent" />
      <AddHostButton />
    </Empty>
  );
}

function Pool(list: HostList) {
  const { hosts } = list;
  const [params] = useUrlState();
  const view = useLoadView();
  const { shown, found, search, ...pager } = usePage(hosts, HOSTS_A_PAGE, wordsOf);
  const asked = params.get('host');
  const isNode =
    clustersIn(list).some(([, { nodes }]) => nodes.some(({ name }) => name === asked)) &&
    !hosts.some(({ name }) => name === asked);
  const chosen = asked === null || isNode ? shown[0] : hosts.find(({ name }) => name === asked);
  return (
    <>
      <PoolAnswer hosts={hosts} />
      {(hosts.length > HOSTS_A_PAGE || search) && (
        <Group gap={12}>
          <SearchBox label="Name, label or state" />
          <Pager {...pager} />
          <Quiet>{formatCount(found, 'host')}</Quiet>
        </Group>
      )}
      {found > 0 && (
        <div className={styles.hosts}>
          <div className={styles.column}>
            <Idleness hosts={shown} view={view} chosen={chosen?.name ?? ''} />
            <HostTable hosts={shown} chosen={chosen?.name ?? ''} />
          </div>
          <div id={CHOSEN_ID} tabIndex={-1} className={styles.column}>
            {chosen ? (
              <HostDetail key={chosen.name} host={chosen} history={view.history} />
            ) : (
              <Notice tone="plain">“{asked}” is not in the pool. Choose a host from the list.</Notice>
            )}
          </div>
          <Benchmarks hosts={shown} pool={hosts} />
        </div>
      )}
    </>
  );
}

export function HostsPage() {
  useDocumentTitle('Hosts · Scansion');
  const reply = useTopic({ kind: 'hosts' });
  return (
    <>
      <VisuallyHidden component="h1">The pool’s hosts</VisuallyHidden>
      {!reply && <Loading />}
      {reply && !reply.ok && <Refused error={reply.error} />}
      {reply?.ok && reply.data.hosts.length > 0 && <Pool {...reply.data} />}
      {reply?.ok &&
        clustersIn(reply.data).map(([name, cluster]) => <ClusterHosts key={name} name={name} cluster={cluster} />)}
      {reply?.ok && reply.data.peers.length > 0 && <Peers peers={reply.data.peers} />}
      {reply?.ok && reply.data.hosts.length === 0 && (
        <NoHostsYet besideOthers={clustersIn(reply.data).length + reply.data.peers.length > 0} />
      )}
      <AddHostDialog />
    </>
  );
}
