export { chooseCards } from './cards.ts';
export { fieldsOfSpec, readJobSpec } from './job-spec.ts';
export { Matchmaker } from './matchmaker.ts';
export { reservationOf } from './room.ts';
export { taskCountOf, type Waiting } from './waiting.ts';
