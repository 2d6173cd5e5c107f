export { readJobSpec } from './job-spec.ts';
export { Matchmaker } from './matchmaker.ts';
export { reservationOf } from './room.ts';
export type { Waiting } from './waiting.ts';
