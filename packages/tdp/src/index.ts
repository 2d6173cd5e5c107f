export * from './client.ts';
export * from './listener.ts';
export * from './session.ts';
export * from './space.ts';
export * from './tool.ts';
