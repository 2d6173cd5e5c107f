export { IdlenessTracker, type LoadSample } from './tracker.ts';
