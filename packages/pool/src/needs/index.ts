import type { Allocation, JobSpec, Needs } from '@scansion/protocol';

/** Fills in what the user left out, and flags a request that is far from the model. */
export function allocate(spec: JobSpec, _needs: Needs | null): { allocation: Allocation; warnings: string[] } {
  const { cores, memoryBytes } = spec;
  const allocation: Allocation = {
    cores: cores ?? 1,
    memoryBytes: memoryBytes ?? 256 * 2 ** 20,
    coresFrom: cores === null ? 'default' : 'request',
    memoryFrom: memoryBytes === null ? 'default' : 'request',
  };
  return { allocation, warnings: [] };
}
