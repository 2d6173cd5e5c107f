// What Slurm says of a job, and what that means for its user.
import { formatBriefSeconds, type SlurmPartition } from '@scansion/protocol';

/** A job is known by its file of errors, which is named for its starter. Slurm uses a job's number again. */
export const SIGHTING_FORMAT = 'JobID:|,State:|,exit_code:|,Partition:|,NodeList:|,Reason:|,STDERR:|';
const SIGHTING =
  /^(\d+)\|(\w+)\|(\d+)(?::(\d+))?\|([^|\n]*)\|([^|\n]*)\|([^|\n]*)\|(?:.*\/)?([0-9a-f]{16})\.stderr\|/gm;

export interface Sighting {
  jobId: string;
  state: string;
  exitCode: number;
  partition: string;
  node: string | null;
  reason: string | null;
}

/** Some releases print the status of wait(2), and others the code and the signal. */
function exitCodeOf(status: number, signal: string | undefined): number {
  const [code, killer] = signal === undefined ? [(status >> 8) & 0xff, status & 0x7f] : [status & 0xff, Number(signal)];
  return killer ? 128 + (killer & 0x7f) : code;
}

/** By starter. The user's other jobs are left out. */
export function readSightings(output: string): Map<string, Sighting> {
  const sightings = new Map<string, Sighting>();
  for (const found of output.matchAll(SIGHTING)) {
    const [, jobId = '', state = '', status, signal, partition = '', node, reason = '', starter = ''] = found;
    const exitCode = exitCodeOf(Number(status), signal);
    sightings.set(starter, {
      jobId,
      state,
      exitCode,
      partition,
      node: node || null,
      reason: reason === 'None' ? null : reason,
    });
  }
  return sightings;
}

const CAUSES = { 'TIME LIMIT': 'TIMEOUT', PREEMPTION: 'PREEMPTED', 'NODE FAILURE': 'NODE_FAIL' };

/** The state that slurmstepd announced on a job's standard error. It outlasts Slurm's own memory of the job. */
export function endingIn(stderr: string): string | undefined {
  const said = /\*\*\* JOB \d+ ON \S+ CANCELLED AT .*\*\*\*/.exec(stderr)?.[0];
  return said && (Object.entries(CAUSES).find(([cause]) => said.includes(`DUE TO ${cause}`))?.[1] ?? 'CANCELLED');
}

const REASONS: [RegExp, string][] = [
  [/^Resources/, 'It is next, once a node has room.'],
  [/^Priority/, 'Other jobs come first.'],
  [
    /^(ReqNodeNotAvail|NodeDown|Nodes required)/,
    'The nodes that could run it are down, drained or reserved: see sinfo -R.',
  ],
  [/^PartitionTimeLimit/, 'It asks for more time than its partition allows. Cancel it, and give a shorter --time.'],
  [
    /^(PartitionConfig|PartitionNodeLimit|BadConstraints)/,
    'Its partition cannot ever run it. Cancel it, and ask for less.',
  ],
  [/^Partition(Down|Inactive)/, 'Its partition starts no jobs now.'],
  [/^Reservation/, 'Its reservation has not begun, or has no room.'],
  [/^JobHeld|held/, 'It is held, until scontrol releases it.'],
  [/^(Assoc|QOS)/, 'A limit on your account or its QOS holds it back.'],
];

export const explainReason = (reason: string) => REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? '';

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

/** Whether sbatch refused a partition, an account or the like, which no wait would change. */
export const isBadName = (words: string) => /invalid|not permitted|denied/i.test(words);

/** The fix for what one of Slurm's commands printed as it failed. */
export function explainRefusal(words: string, partitions: SlurmPartition[]): string {
  const fixes: [RegExp, string][] = [
    [
      /unable to contact|connect failure|timed out|did not answer|zero bytes/i,
      'Check with "scontrol ping" that its controller is up, then try again.',
    ],
    [
      /configuration source|configuration file|slurm\.conf/i,
      'Set SLURM_CONF for the server, or try one with: scansion try-slurm',
    ],
    [/munge|authentication|credential/i, "Check that munged runs on the server's machine."],
    [/reservation/i, 'Give a --reservation that is open to you. "scontrol show reservations" lists them.'],
    [/feature|constraint/i, 'Give a --constraint of features that the nodes have. "scansion hosts" lists them.'],
    [/invalid qos/i, 'Give a --qos that your account may use in this partition.'],
    [/account/i, 'Give an --account that may use this partition.'],
    [/time limit/i, `Give a shorter --time, or another --partition: ${listPartitions(partitions)}.`],
    [
      /node configuration|memory|cpu|processors|gres/i,
      'Ask for fewer --cores, less --memory, or another --partition, --constraint or --gres. "scansion hosts" lists the nodes.',
    ],
    [/partition/i, `Name another with --partition: ${listPartitions(partitions)}.`],
    [/qos|policy/i, "Ask for less, or wait for your other jobs to end: the cluster's limits apply."],
  ];
  return fixes.find(([pattern]) => pattern.test(words))?.[1] ?? "Change the job's request, or ask the cluster's staff.";
}
