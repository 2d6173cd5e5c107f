import { condor } from './condor/index.ts';
import type { Launcher } from './launcher.ts';
import { slurm } from './slurm/index.ts';

/** The first that recognises an environment has it. An HTCondor slot may itself be a job of Slurm's. */
export const LAUNCHERS: Launcher[] = [condor, slurm];
