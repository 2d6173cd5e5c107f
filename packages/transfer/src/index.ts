export { type Progress, receiveFile, sendFile } from './http.ts';
export { listFiles, pack } from './pack.ts';
export { unpack } from './unpack.ts';
