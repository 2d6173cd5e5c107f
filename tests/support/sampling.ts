import { findSamplingObstacle } from '../../packages/starter/src/sampler/permission.ts';

/** A kernel may forbid a plain user to sample, which no package mends. */
export function needSampling(test: { skip(condition: boolean, reason: string): void }): void {
  test.skip(findSamplingObstacle() !== null, 'this machine forbids sampling: see scansion doctor');
}
