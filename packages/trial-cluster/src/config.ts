// The slurm.conf of the throw-away cluster. It needs no cgroups, no database and no root.
import { userInfo } from 'node:os';

export const NODES = ['node1', 'node2'];
export const LOOPBACK = '127.0.0.1';

export interface Layout {
  directory: string;
  /** The controller's, and then each node's. */
  ports: number[];
  /** Of each node. Both are this machine, so they may claim more than it has. */
  cores: number;
  /** Of each node. gres.conf names their files. */
  gpus: number;
}

export function slurmConf({ directory, ports: [controllerPort, ...nodePorts], cores, gpus }: Layout): string {
  const { username } = userInfo();
  const size = `CPUs=${cores} RealMemory=${1024 * cores}${gpus > 0 ? ` Gres=gpu:${gpus}` : ''}`;
  const nodes = NODES.map(
    (name, index) =>
      `NodeName=${name} NodeHostname=${name} NodeAddr=${LOOPBACK} Port=${nodePorts[index]} ${size} Features=rack${index + 1}`,
  );
  return `ClusterName=trial
SlurmctldHost=localhost(${LOOPBACK})
SlurmctldPort=${controllerPort}
# Listen only on the address of the machine's name, which is the loopback one.
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=${username}
SlurmdUser=${username}
AuthType=auth/munge
AuthInfo=socket=${directory}/munge.socket
StateSaveLocation=${directory}/state
SlurmdSpoolDir=${directory}/%n
# PMIx keeps a step's files here, under a name that both nodes would take.
TmpFS=${directory}/%n
SlurmctldPidFile=${directory}/slurmctld.pid
SlurmdPidFile=${directory}/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
GresTypes=gpu
DefMemPerCPU=512
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
ReturnToService=1
KillWait=5
MessageTimeout=5
# A node's load is read when it is pinged, which is three times in this span.
SlurmdTimeout=60
${nodes.join('\n')}
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
PartitionName=short Nodes=${NODES.at(-1)} MaxTime=30 State=UP
`;
}
