import { cores } from './cores/index.ts';
import { gpus } from './gpus/index.ts';
import { memory } from './memory/index.ts';
import type { Resource } from './resource.ts';

/** Reasons are given in this order. */
export const RESOURCES: Resource[] = [cores, memory, gpus];
