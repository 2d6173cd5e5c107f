/** The values of `submit --on`. The server has each in `launchers/NAME/index.ts`. */
export const LAUNCHERS = ['pool', 'slurm'] as const;
export type LauncherName = (typeof LAUNCHERS)[number];
