import type { Profile, ProfileRequest } from '@scansion/protocol';
import type { WatchedProcess } from '../monitor/tree.ts';
import type { Family } from '../process/family.ts';
import type { Inheritance } from '../process/inheritance.ts';

/** `directory` is the job's private one, and `agentDirectory` is where the agent is installed. */
export function offerNodeAgent(_inheritance: Inheritance, _directory: string, _agentDirectory: string): void {}

export interface ProfilerSettings {
  /** The job's private directory. */
  directory: string | undefined;
  nowSeconds(): number;
}

export class Profiler {
  profiles: Profile[] = [];

  /** It puts `profiles` on each change, and `callTree` just before a profile is done. */
  constructor(
    _put: (attribute: string, value: unknown) => void,
    _family: Pick<Family, 'startHelper'>,
    _settings: ProfilerSettings,
  ) {}

  request(_request: ProfileRequest, _processes: WatchedProcess[]): void {}

  /** The CPU time that profiling has cost since the last call. */
  takeCostSeconds(): number {
    return 0;
  }

  close(): void {}
}
