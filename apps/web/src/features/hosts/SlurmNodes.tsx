import { Group } from '@mantine/core';
import { format, formatBytes, formatCount, type SlurmCluster, type SlurmNode } from '@scansion/protocol';
import {
  type Icon,
  IconCheck,
  IconCircleFilled,
  IconCircleHalf2,
  IconDoorExit,
  IconPlugOff,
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
import { JobLinks, Load } from './HostTable.tsx';
import { describeCluster, unallocated } from './slurm.ts';

const NODES_A_PAGE = 16;

const LOOKS: Record<SlurmNode['state'], { label: string; tone: Tone; icon: Icon }> = {
  idle: { label: 'Idle', tone: 'good', icon: IconCheck },
  mixed: { label: 'Part allocated', tone: 'info', icon: IconCircleHalf2 },
  allocated: { label: 'Allocated', tone: 'info', icon: IconCircleFilled },
  down: { label: 'Down', tone: 'critical', icon: IconPlugOff },
};

const wordsOf = (node: SlurmNode) => [node.name, node.slurmState, ...node.partitions, ...labelsOf(node)].join(' ');

function NodeRow({ node, chosen }: { node: SlurmNode; chosen: boolean }) {
  const { label, ...look } = LOOKS[node.state];
  const free = unallocated(node);
  return (
    <tr data-chosen={chosen || undefined}>
      <th scope="row" className={styles.host}>
        <b>{node.name}</b>
        <small>{labelsOf(node).join(', ')}</small>
      </th>
      <td title={node.slurmState}>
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
      </td>
      <JobLinks jobs={node.jobs} />
      <td data-label="Partitions">{node.partitions.join(', ')}</td>
    </tr>
  );
}

export function SlurmNodes({ cluster }: { cluster: SlurmCluster }) {
  const { nodes, problem, heardAt } = cluster;
  const [params] = useUrlState();
  const canOperate = useCanOperate();
  const { shown, found, search, ...pager } = usePage(nodes, NODES_A_PAGE, wordsOf);
  const how = (
    <>
      To send it a job, run <code>scansion submit --on slurm -- COMMAND</code>.
    </>
  );
  return (
    <>
      <AnswerCard label="Slurm" {...describeCluster(cluster)} under={<Quiet>{problem ?? how}</Quiet>} />
      {nodes.length > 0 && (
        <>
          <Panel
            title="Slurm’s nodes"
            aside={
              heardAt && (
                <span>
                  As Slurm said <Ago at={heardAt} />
                </span>
              )
            }
          >
            {(nodes.length > NODES_A_PAGE || search) && (
              <Group gap={12}>
                <SearchBox label="Node, partition or state" />
                <Pager {...pager} />
                <Quiet>{formatCount(found, 'node')}</Quiet>
              </Group>
            )}
            <table className={styles.table}>
              <thead>
                <tr>
                  {['Node', 'State', 'Load', 'Free', 'Our jobs', 'Partitions'].map((title) => (
                    <th key={title}>{title}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {shown.map((node) => (
                  <NodeRow key={node.name} node={node} chosen={node.name === params.get('host')} />
                ))}
              </tbody>
            </table>
          </Panel>
          <Panel title="Benchmarks of Slurm’s nodes" aside={canOperate && <RunAgain on="slurm" label="Run as jobs" />}>
            <Scores hosts={shown} pool={nodes} always={[]} />
            <Quiet>
              Each node is measured by a job of its own, which <code>scansion benchmark run --on slurm</code> submits
              too. Requirements and ranks can then use the scores. Higher is better.
            </Quiet>
          </Panel>
        </>
      )}
    </>
  );
}
