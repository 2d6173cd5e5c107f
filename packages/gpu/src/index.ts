export * from './feed.ts';
export * from './grants.ts';
export * from './owners.ts';
export type * from './reading.ts';
