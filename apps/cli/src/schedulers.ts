// What a batch scheduler tells its jobs through their environment.
import { readStat, signalProcess } from '@scansion/procfs';

/** HTCondor's tool daemon has the last, whichever of the others it gets. */
const HTCONDOR = ['_CONDOR_JOB_AD', '_CONDOR_SCRATCH_DIR', 'TDP_LASS_ADDRESS'];

export const isUnderHtcondor = () => HTCONDOR.some((name) => process.env[name]);

/** A scheduler ends whatever a job leaves behind, and would count a server as part of the job. */
export const isUnderScheduler = () => Boolean(process.env.SLURM_JOB_ID) || isUnderHtcondor();

/** HTCondor may hold a job stopped until its tool continues it. So a tool that gives up must continue it too. */
export function continueLaunched(): void {
  const stat = /^\s*\d+\s*$/.test(process.env.TDP_AP_PID ?? '') && readStat(Number(process.env.TDP_AP_PID));
  if (stat) signalProcess(stat, 'SIGCONT');
}
