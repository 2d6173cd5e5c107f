import { Group } from '@mantine/core';
import {
  CLUSTERS,
  type Cluster,
  type ClusterHost,
  type ClusterName,
  describeCluster,
  format,
  formatBytes,
  formatCount,
  unallocated,
} from '@scansion/protocol';
import {
  type Icon,
  IconCheck,
  IconCircleFilled,
  IconCircleHalf2,
  IconDoorExit,
  IconPlugOff,
  IconUser,
} from '@tabler/icons-react';
import { useCanOperate } from '../../api/identity.ts';
import { Ago } from '../../ui/Ago.tsx';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { labelsOf } from '../../ui/labels.ts';
import { Pager, usePage } from '../../ui/Pager.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { SearchBox } from '../../ui/SearchBox.tsx';
import { Tag, type Tone } from '../../ui/Tag.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { RunAgain, Scores } from './Benchmarks.tsx';
import styles from './HostTable.module.css';
import { FreeGpus, JobLinks, Load } from './HostTable.tsx';

const NODES_A_PAGE = 16;

const LOOKS: Record<ClusterHost['state'], { label: string; tone: Tone; icon: Icon }> = {
  idle: { label: 'Idle', tone: 'good', icon: IconCheck },
  mixed: { label: 'Part allocated', tone: 'info', icon: IconCircleHalf2 },
  allocated: { label: 'Allocated', tone: 'info', icon: IconCircleFilled },
  owner: { label: 'Owner at work', tone: 'warning', icon: IconUser },
  down: { label: 'Down', tone: 'critical', icon: IconPlugOff },
};

const wordsOf = (node: ClusterHost) => [node.name, node.nativeState, ...node.partitions, ...labelsOf(node)].join(' ');

function NodeRow({ node, chosen, hasPartitions }: { node: ClusterHost; chosen: boolean; hasPartitions: boolean }) {
  const { label, ...look } = LOOKS[node.state];
  const free = unallocated(node);
  return (
    <tr data-chosen={chosen || undefined}>
      <th scope="row" className={styles.host}>
        <b>{node.name}</b>
        <small>{labelsOf(node).join(', ')}</small>
      </th>
      <td title={node.nativeState}>
        <Group gap={4}>
          <Tag {...look}>{label}</Tag>
          {node.draining && (
            <Tag tone="warning" icon={IconDoorExit}>
              Draining
            </Tag>
          )}
        </Group>
        {node.reason && <small>{node.reason}</small>}
      </td>
      <td>
        <Load label="Load" share={node.load.cpu} whose="owner" />
        <Load label="Taken" share={node.allocated.cores / node.cores} whose="pool" />
      </td>
      <td data-label="Free">
        <p>
          {free.cores} <small>of {formatCount(node.cores, 'core')}</small>
        </p>
        <p>
          {format(free.memoryBytes, 'bytes')} <small>of {formatBytes(node.memoryBytes)}</small>
        </p>
        <FreeGpus free={free} size={node} />
      </td>
      <JobLinks jobs={node.jobs} />
      {hasPartitions ? (
        <td data-label="Partitions">{node.partitions.join(', ')}</td>
      ) : (
        <td data-label="Idle since">{node.state === 'idle' && node.lastBusyAt ? <Ago at={node.lastBusyAt} /> : '–'}</td>
      )}
    </tr>
  );
}

export function ClusterHosts({ name, cluster }: { name: ClusterName; cluster: Cluster }) {
  const { title, hostWord } = CLUSTERS[name];
  const hostTitle = hostWord.charAt(0).toUpperCase() + hostWord.slice(1);
  const hasPartitions = cluster.nodes.some(({ partitions }) => partitions.length > 0);
  const { nodes, problem, heardAt } = cluster;
  const [params] = useUrlState();
  const canOperate = useCanOperate();
  const { shown, found, search, ...pager } = usePage(nodes, NODES_A_PAGE, wordsOf);
  const how = (
    <>
      To send it a job, run <code>scansion submit --on {name} -- COMMAND</code>.
    </>
  );
  return (
    <>
      <AnswerCard label={title} {...describeCluster(name, cluster)} under={<Quiet>{problem ?? how}</Quiet>} />
      {nodes.length > 0 && (
        <>
          <Panel
            title={`${title}’s ${hostWord}s`}
            aside={
              heardAt && (
                <span>
                  As {title} said <Ago at={heardAt} />
                </span>
              )
            }
          >
            {(nodes.length > NODES_A_PAGE || search) && (
              <Group gap={12}>
                <SearchBox label={`${hostTitle}, label or state`} />
                <Pager {...pager} />
                <Quiet>{formatCount(found, hostWord)}</Quiet>
              </Group>
            )}
            <table className={styles.table}>
              <thead>
                <tr>
                  {[hostTitle, 'State', 'Load', 'Free', 'Our jobs', hasPartitions ? 'Partitions' : 'Idle since'].map(
                    (head) => (
                      <th key={head}>{head}</th>
                    ),
                  )}
                </tr>
              </thead>
              <tbody>
                {shown.map((node) => (
                  <NodeRow
                    key={node.name}
                    node={node}
                    chosen={node.name === params.get('host')}
                    hasPartitions={hasPartitions}
                  />
                ))}
              </tbody>
            </table>
          </Panel>
          <Panel
            title={`Benchmarks of ${title}’s ${hostWord}s`}
            aside={canOperate && <RunAgain on={name} label="Run as jobs" />}
          >
            <Scores hosts={shown} pool={nodes} always={[]} />
            <Quiet>
              Each {hostWord} is measured by a job of its own, which <code>scansion benchmark run --on {name}</code>{' '}
              submits too. Requirements and ranks can then use the scores. Higher is better.
            </Quiet>
          </Panel>
        </>
      )}
    </>
  );
}
