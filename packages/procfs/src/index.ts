export * from './blocking.ts';
export * from './cgroup.ts';
export * from './host.ts';
export * from './identity.ts';
export * from './process.ts';
export * from './stat.ts';
export * from './waits.ts';
