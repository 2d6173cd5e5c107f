export * from './frames.ts';
export * from './parse.ts';
export * from './profiles.ts';
export * from './ranks.ts';
export * from './requests.ts';
export * from './status.ts';
export * from './tdp.ts';
export * from './work.ts';
