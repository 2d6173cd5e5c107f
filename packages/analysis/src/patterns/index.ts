import { affinity } from './affinity/index.ts';
import { divideAndConquer } from './divide-and-conquer/index.ts';
import { farm } from './farm/index.ts';
import type { PatternModel } from './pattern.ts';
import { pipeline } from './pipeline/index.ts';
import { spmd } from './spmd/index.ts';

export const PATTERN_MODELS: readonly PatternModel[] = [affinity, farm, pipeline, divideAndConquer, spmd];
