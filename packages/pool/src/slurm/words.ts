// What Slurm says of a job, and what that means for its user.

/** A job is known by its file of errors, which is named for its starter. Slurm uses a job's number again. */
export const SIGHTING_FORMAT =
  'JobID:|,State:|,exit_code:|,Partition:|,NodeList:|,Reason:|,ArrayJobID:|,ArrayTaskID:|,STDERR:|';
const SIGHTING =
  /^(\d+)\|(\w+)\|(\d+)(?::(\d+))?\|([^|\n]*)\|([^|\n]*)\|([^|\n]*)\|(\d+)\|([^|\n]*)\|(?:.*\/)?([0-9a-f]{16})(-[^/|\n]*)?\.stderr\|/gm;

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
    const [
      ,
      jobId = '',
      state = '',
      status,
      signal,
      partition = '',
      node,
      reason = '',
      array,
      task,
      stem = '',
      suffix,
    ] = found;
    const exitCode = exitCodeOf(Number(status), signal);
    const isTask = /^\d+$/.test(task ?? '');
    sightings.set(stem + (isTask ? `-${task}` : (suffix ?? '')), {
      jobId: isTask ? `${array}_${task}` : jobId,
      state,
      exitCode,
      partition,
      // Of several nodes, the first runs the batch script.
      node: node?.replace(/^([^,[]*)(?:\[(\w+)[^\]]*\]([^,[]*))?.*/, '$1$2$3') || null,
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
  [/^JobArrayTaskLimit/, 'It follows the runs before it in its array.'],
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
