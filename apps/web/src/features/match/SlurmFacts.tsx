import { formatCommand, type SlurmRun } from '@scansion/protocol';
import { Facts } from '../../ui/Facts.tsx';

/** Slurm's side of a match, in its own words. */
export function SlurmFacts({ run: { jobId, state, reason, node, flags, preferred } }: { run: SlurmRun }) {
  const facts = {
    'Slurm job': jobId && [jobId, state].filter(Boolean).join(', '),
    [state === 'PENDING' ? 'Waits for' : 'Waited for']: reason,
    'First offered to': preferred,
    'Ran on': node,
    sbatch: <code>{formatCommand(flags)}</code>,
  };
  return <Facts facts={facts} />;
}
