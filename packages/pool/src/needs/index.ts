export { allocate, asSizeFlag } from './allocate.ts';
export { lessonOf, usageOf } from './lesson.ts';
export { type Described, type Keys, keysOf, LIKENESSES, MOST_RUNS, type Run } from './likeness.ts';
export { predictNeeds } from './predict.ts';
export { jobKeyOf } from './program.ts';
