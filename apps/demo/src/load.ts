// A host's owner, as the demo plays them.
import { setPriority } from 'node:os';
import { keepToCpus } from '@scansion/starter/system';

/** Longer than its scenes. It ends by itself even if all that should end it has been killed. */
const MOST_MS = 45_000;

export function keepCpuBusy(cpu: number): void {
  keepToCpus([cpu]);
  // An agent counts it all the same, and the browser and the server stay quick.
  setPriority(19);
  const parent = process.ppid;
  while (performance.now() < MOST_MS && process.ppid === parent);
}
