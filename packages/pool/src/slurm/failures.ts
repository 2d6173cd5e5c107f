// Why one of Slurm's commands failed. Its words are read here, once, and everything else goes by the result.
import { formatBriefSeconds, type SlurmPartition } from '@scansion/protocol';

/** The first that fits is the cause. */
const CAUSES = [
  ['controller', /unable to contact|connect failure|timed out|did not answer|zero bytes/i],
  ['configuration', /configuration source|configuration file|slurm\.conf/i],
  ['authentication', /munge|authentication|credential/i],
  ['reservation', /reservation/i],
  ['constraint', /feature|constraint/i],
  ['qos', /invalid qos/i],
  ['account', /account/i],
  ['time-limit', /time limit/i],
  ['size', /node configuration|memory|cpu|processors|gres/i],
  ['partition', /partition/i],
  ['policy', /qos|policy/i],
] as const;

type Cause = (typeof CAUSES)[number][0] | 'unknown';

export interface SlurmFailure {
  cause: Cause;
  /** Slurm gave no answer, so it has not judged the request. */
  isAway: boolean;
  /** It refused a partition, an account or the like, which no wait would change. */
  isBadName: boolean;
  /** It keeps what was asked for private. */
  isPrivate: boolean;
}

export function readFailure(words: string): SlurmFailure {
  return {
    cause: CAUSES.find(([, pattern]) => pattern.test(words))?.[0] ?? 'unknown',
    isAway: /contact|timed out|did not answer/i.test(words),
    isBadName: /invalid|not permitted|denied/i.test(words),
    isPrivate: /permission denied/i.test(words),
  };
}

function listPartitions(partitions: SlurmPartition[]): string {
  const describe = ({ name, maxSeconds }: SlurmPartition) =>
    maxSeconds === null ? name : `${name} (up to ${formatBriefSeconds(maxSeconds)})`;
  return (
    partitions
      .filter(({ isUp, isHidden }) => isUp && !isHidden)
      .slice(0, 20)
      .map(describe)
      .join(', ') || 'none is up'
  );
}

export function fixFor(cause: Cause, partitions: SlurmPartition[]): string {
  return {
    controller: 'Check with "scontrol ping" that its controller is up, then try again.',
    configuration: 'Set SLURM_CONF for the server, or try one with: scansion try-slurm',
    authentication: "Check that munged runs on the server's machine.",
    reservation: 'Give a --reservation that is open to you. "scontrol show reservations" lists them.',
    constraint: 'Give a --constraint of features that the nodes have. "scansion hosts" lists them.',
    qos: 'Give a --qos that your account may use in this partition.',
    account: 'Give an --account that may use this partition.',
    'time-limit': `Give a shorter --time, or another --partition: ${listPartitions(partitions)}.`,
    size: 'Ask for fewer --cores, --tasks, --nodes or --gpus, less --memory, or another --partition, --constraint or --gres. "scansion hosts" lists the nodes.',
    partition: `Name another with --partition: ${listPartitions(partitions)}.`,
    policy: "Ask for less, or wait for your other jobs to end: the cluster's limits apply.",
    unknown: "Change the job's request, or ask the cluster's staff.",
  }[cause];
}
