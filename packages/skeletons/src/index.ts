// Everything here is public and permanent. docs/python.md is the reference.
export { type DivideAndConquerOptions, divideAndConquer } from './divide-and-conquer.ts';
export { type FarmOptions, farm } from './farm.ts';
export { type Counter, counter, type Knob, type KnobOptions, knob, phase, region } from './instruments.ts';
export { type Pipeline, type PipelineOptions, pipeline, type StageOptions } from './pipeline.ts';
export type { Results } from './results.ts';
export { type Task, type ThreadedTask, threaded, transfer } from './task.ts';
export { TaskError } from './task-error.ts';
