// Where a starter's frames go: to the recording that was asked for, else to the home, else to memory.
import type { JobIdentity } from '@scansion/protocol';
import { describeFault } from './file-faults.ts';
import { Spool } from './spool.ts';
import { SpoolFile } from './spool-file.ts';

export interface SpoolRequest {
  identity: JobIdentity;
  spoolDirectory: string;
  /** The file or folder to record to. */
  recordTo?: string | undefined;
  /** The server that was asked for by address. Null for the home's own. */
  url: string | null;
  warn(message: string): void;
}

export function openSpool({ identity, spoolDirectory, recordTo, url, warn }: SpoolRequest): Spool {
  const header = { identity, url, startedAt: Date.now() };
  try {
    if (recordTo) return new Spool(header, { file: SpoolFile.forRecording(recordTo, header), isRecording: true, warn });
  } catch (error) {
    warn(`Cannot record to ${recordTo}: ${describeFault(error)}. The job runs on, and spools to ${spoolDirectory}.`);
  }
  try {
    return new Spool(header, { file: SpoolFile.inHome(spoolDirectory, header), warn });
  } catch (error) {
    const fix = 'Set SCANSION_HOME to a folder that you can write to.';
    warn(`Cannot write to ${spoolDirectory} (${describeFault(error)}). ${fix}`);
    return new Spool(header, { warn });
  }
}
