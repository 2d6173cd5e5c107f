export { readNodes, readPartitions } from './nodes.ts';
export { planForSlurm, type SlurmPlan } from './plan.ts';
export { endingIn, explainReason, explainRefusal, readSightings, SIGHTING_FORMAT, type Sighting } from './words.ts';
