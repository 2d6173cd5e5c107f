import type { Launcher } from './launcher.ts';
import { slurm } from './slurm/index.ts';

/** The first that recognises an environment has it. */
export const LAUNCHERS: Launcher[] = [slurm];
