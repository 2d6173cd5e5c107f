// What HTCondor tells a job: its slot's ClassAd and its own, as files of `Name = value` lines.
import { readFileSync } from 'node:fs';
import { attempt } from '@scansion/procfs';
import { wholeNumber } from '../../environment.ts';
import type { Launcher } from '../launcher.ts';

function readAd(path: string | undefined): (name: string) => string | undefined {
  const text = (path && attempt(() => readFileSync(path, 'utf8'))) || '';
  return (name) => new RegExp(`^${name} = "?(.*?)"?$`, 'im').exec(text)?.[1];
}

export const condor: Launcher = {
  recognise(env) {
    const slot = readAd(env._CONDOR_MACHINE_AD);
    if (slot('Name') === undefined) return undefined;
    return {
      // A dynamic slot lasts for one claim, so the job goes by the one that it was cut from.
      host: slot('Name')?.replace(/_\d+@/, '@'),
      startNumber: (wholeNumber(readAd(env._CONDOR_JOB_AD)('NumJobStarts')) ?? 0) + 1,
      describe: () => ({ grantedCores: wholeNumber(slot('Cpus')) || undefined }),
    };
  },
  coresOf: ({ grantedCores }) => (grantedCores ? { own: grantedCores, onNode: grantedCores } : undefined),
};
