import { Button, Group } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { format, formatCount, type Host, isInTouch, type LoadHistory } from '@scansion/protocol';
import { IconDoorEnter, IconDoorExit, IconTrash } from '@tabler/icons-react';
import { useMemo } from 'react';
import { Link } from 'react-router';
import { useCanOperate } from '../../api/identity.ts';
import { useDrain, useForget } from '../../api/poolCommands.ts';
import { jobRoute } from '../../api/urls.ts';
import { TimeChart } from '../../charts/time/TimeChart.tsx';
import { formatResources } from '../../ui/allocation.ts';
import { Confirmation } from '../../ui/Confirmation.tsx';
import { Facts } from '../../ui/Facts.tsx';
import { labelsOf } from '../../ui/labels.ts';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { RunAgain } from './Benchmarks.tsx';
import { GoneHost } from './GoneHost.tsx';
import { HostCards } from './HostCards.tsx';
import { HostState } from './HostState.tsx';
import styles from './hosts.module.css';
import { hostPlot, marksReports } from './loadPlot.ts';
import { savedShare } from './pool.ts';

const LOSES_JOBS = ' Its jobs are marked lost, and are not stopped: cancel them first if they must not go on.';

function HostControls({ host }: { host: Host }) {
  const [drain, forget] = [useDrain(host), useForget(host)];
  const [confirming, confirmation] = useDisclosure();
  const Door = host.draining ? IconDoorEnter : IconDoorExit;
  return (
    <>
      <Group gap={8}>
        <Button
          size="xs"
          variant="default"
          leftSection={<Door size={15} />}
          loading={drain.isPending}
          onClick={() => drain.mutate(!host.draining)}
        >
          {host.draining ? 'Undrain' : 'Drain'}
        </Button>
        {isInTouch(host) ? (
          <RunAgain host={host.name} label="Benchmark again" />
        ) : (
          <Button
            size="xs"
            variant="default"
            leftSection={<IconTrash size={15} />}
            loading={forget.isPending}
            onClick={confirmation.open}
          >
            Forget
          </Button>
        )}
      </Group>
      <Refused error={drain.error ?? forget.error} />
      <Confirmation
        opened={confirming}
        question={`Forget ${host.name}?`}
        effect={`It leaves this list. If its agent comes back, it joins again.${host.jobs.length > 0 ? LOSES_JOBS : ''}`}
        no="Keep it"
        yes="Forget the host"
        colour="red.9"
        onClose={confirmation.close}
        onConfirm={() => forget.mutate()}
      />
    </>
  );
}

function LoadChart({ host, history }: { host: Host; history: LoadHistory }) {
  const past = history.hosts.find(({ name }) => name === host.name);
  const plot = useMemo(() => past && hostPlot(history, past), [history, past]);
  const { samples, sent } = host.reports;
  return (
    <div className={styles.load}>
      {plot && <TimeChart plot={plot} />}
      <Quiet>
        <strong>{format(savedShare([host]), 'share')} of reports saved:</strong> {sent} sent for{' '}
        {formatCount(samples, 'sample')}. {plot && marksReports(history) && 'Each dot is a report. '}
        The agent sends one when its load moves, and now and then as a heartbeat.
      </Quiet>
    </div>
  );
}

function HostFacts({ host }: { host: Host }) {
  const { load, enforces, jobs } = host;
  const held = (isHeld: boolean) => (isHeld ? 'enforced' : 'only reserved');
  const facts = {
    Offers: `${formatResources(host)}, on CPU ${host.cpus}`,
    Machine: [host.machine, host.processor, host.arch].filter(Boolean).join(', '),
    'In use': `memory ${format(load.memory, 'share')}, disk ${format(load.disk, 'share')}, network ${format(load.networkBytesPerSecond, 'bytes/s')}`,
    Limits: `memory ${held(enforces.memory)}, cores ${held(enforces.cores)}`,
    Labels: labelsOf(host).join(', ') || 'none',
  };
  return (
    <Facts facts={facts}>
      <dt>Jobs</dt>
      <dd>
        {jobs.length === 0 && 'none'}
        {jobs.map((job) => (
          <p key={job.id} className={styles.job}>
            <Link to={jobRoute(job.id)}>{job.name}</Link> ({formatResources(job)})
          </p>
        ))}
      </dd>
    </Facts>
  );
}

export function HostDetail({ host, history }: { host: Host; history: LoadHistory | undefined }) {
  const canOperate = useCanOperate();
  return (
    <Panel title={`Host ${host.name}`} aside={<HostState host={host} />}>
      {!isInTouch(host) && <GoneHost host={host} />}
      {host.draining && <Notice tone="info">It takes no new jobs, and lets those that it has finish.</Notice>}
      {history && <LoadChart host={host} history={history} />}
      {isInTouch(host) && <HostCards host={host} />}
      <HostFacts host={host} />
      {canOperate && <HostControls host={host} />}
    </Panel>
  );
}
