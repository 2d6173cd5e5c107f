export type { Reserved } from './conditions.ts';
export { fixFor, readFailure, type SlurmFailure } from './failures.ts';
export { readNodes, readPartitions, readReservations, withoutHidden } from './nodes.ts';
export { planForSlurm, type SlurmPlan } from './plan.ts';
export {
  endingIn,
  explainReason,
  readSightings,
  SIGHTING_FORMAT,
  type Sighting,
} from './words.ts';
