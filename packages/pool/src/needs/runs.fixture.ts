import { type Described, keysOf, type Run } from './likeness.ts';
import { predictNeeds } from './predict.ts';

export const MiB = 2 ** 20;

export interface Told extends Partial<Omit<Run, 'keys'>> {
  /** In MiB. */
  peak?: number;
  /** Words with spaces between them. */
  line?: string;
  name?: string;
}

function describe({ line = './solve a.dat', name, inputBytes }: Told): Described {
  const command = line.split(' ');
  const inputs = inputBytes ? { bytes: inputBytes, fingerprint: String(inputBytes) } : undefined;
  return { name: name ?? command[0]?.split('/').at(-1) ?? '', command, directory: '/data', inputs };
}

/** The model of `next`, after these runs in this order. A number is a run's peak in MiB. */
export function after(runs: (Told | number)[], next: Told = {}) {
  const history = runs.map((each, at): Run => {
    const told = typeof each === 'number' ? { peak: each } : each;
    const usual = { host: 'box', seconds: 60, cores: 1, wantedCores: 1, inputBytes: null, settings: [] };
    const end = { isLowerBound: told.diedOfMemory ?? false, diedOfMemory: false };
    const peakMemoryBytes = (told.peak ?? 100) * MiB;
    return { id: `r${at}`, startedAt: at, ...usual, ...end, peakMemoryBytes, ...told, keys: keysOf(describe(told)) };
  });
  return predictNeeds(keysOf(describe(next)), next.inputBytes ?? null, history.reverse());
}
