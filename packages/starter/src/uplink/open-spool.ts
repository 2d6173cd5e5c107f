// Where a starter's frames go: to the recording that was asked for, else to the home, else to memory.
import type { JobIdentity } from '@scansion/protocol';
import { describeFault } from './file-faults.ts';
import type { Header } from './format.ts';
import { Spool } from './spool.ts';
import { SpoolFile } from './spool-file.ts';
import { thisMachine } from './writer.ts';

export interface SpoolRequest {
  identity: JobIdentity;
  /** Undefined if the home is not to be used. */
  spoolDirectory: string | undefined;
  /** The file or folder to record to. */
  recordTo?: string | undefined;
  /** The server that was asked for by address. Null for the home's own. */
  url: string | null;
  warn(message: string): void;
}

export function openSpool({ identity, spoolDirectory, recordTo, url, warn }: SpoolRequest): Spool {
  const header: Header = { identity, url, startedAt: Date.now() };
  try {
    if (recordTo) return new Spool(header, { file: SpoolFile.forRecording(recordTo, header), isRecording: true, warn });
  } catch (error) {
    const next = `The job runs on, and spools to ${spoolDirectory ?? 'memory'}.`;
    warn(`Cannot record to ${recordTo}: ${describeFault(error)}. ${next}`);
  }
  if (spoolDirectory === undefined) return new Spool(header, { warn });
  header.machine = thisMachine();
  try {
    return new Spool(header, { file: SpoolFile.inHome(spoolDirectory, header), warn });
  } catch (error) {
    const fix = 'Set SCANSION_HOME to a folder that you can write to.';
    warn(`Cannot write to ${spoolDirectory} (${describeFault(error)}). ${fix}`);
    return new Spool(header, { warn });
  }
}
