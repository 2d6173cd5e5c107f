// What an agent shares with the starter, without the rest of it.
export { type Controller, type JobCgroup, makeCgroup, removeCgroup } from './limits/cgroups.ts';
export { keepToCpus, readAllowedCpus, readCpus } from './process/cpu-mask.ts';
export { adoptOrphans, tryLock } from './process/libc.ts';
export { releaseProcess } from './process/release.ts';
export { spoolPath } from './uplink/spool-file.ts';
