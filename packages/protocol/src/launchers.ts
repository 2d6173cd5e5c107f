// The ways to run a submitted job. The server has each in `launchers/NAME/index.ts`.

/** The batch systems. `startSeconds` is about how long one takes to start a job that it has room for. */
export const CLUSTERS = {
  slurm: { title: 'Slurm', hostWord: 'node', startSeconds: 2, sharesFiles: true, runsTasks: true, hasArrays: true },
  condor: {
    title: 'HTCondor',
    hostWord: 'slot',
    startSeconds: 20,
    sharesFiles: false,
    runsTasks: false,
    hasArrays: false,
  },
} as const;
export type ClusterName = keyof typeof CLUSTERS;
export const CLUSTER_NAMES = Object.keys(CLUSTERS) as [ClusterName, ...ClusterName[]];

/** Those that run a job in the server's own domain. */
export const OWN_LAUNCHERS = ['pool', ...CLUSTER_NAMES] as const;
export type OwnLauncher = (typeof OWN_LAUNCHERS)[number];

/** The last takes every `--on` that names none of the others: a peer, or ANYWHERE. */
export const LAUNCHERS = [...OWN_LAUNCHERS, 'peer'] as const;
export type LauncherName = (typeof LAUNCHERS)[number];

export const ANYWHERE = 'any';
/** The server's own domain, among its peers. */
export const HOME_DOMAIN = 'home';

export const isCluster = (on: string): on is ClusterName => Object.hasOwn(CLUSTERS, on);
export const launcherOf = (on: string): LauncherName => OWN_LAUNCHERS.find((name) => name === on) ?? 'peer';

/** Whether a job that goes there can be expected to find the submitter's directory. */
export const sharesFiles = (on: string) => on === 'pool' || (isCluster(on) && CLUSTERS[on].sharesFiles);
