export type { Reserved } from './conditions.ts';
export { readNodes, readPartitions, readReservations, withoutHidden } from './nodes.ts';
export { planForSlurm, type SlurmPlan } from './plan.ts';
export {
  endingIn,
  explainReason,
  explainRefusal,
  isBadName,
  readSightings,
  SIGHTING_FORMAT,
  type Sighting,
} from './words.ts';
