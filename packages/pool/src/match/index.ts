export type { Waiting } from './decide.ts';
export { readJobSpec } from './job-spec.ts';
export { Matchmaker } from './matchmaker.ts';
export { reservationOf } from './room.ts';
