// The folder in which an agent keeps what must outlive it. One process at a time holds it.
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, Refusal } from '@scansion/protocol';
import { tryLock } from '@scansion/starter/system';
import { loadJson, saveJson } from './durable.ts';

const FOLDER_NAME_LENGTH = 120;

export interface AgentState {
  id: string;
  directory: string;
}

function folderName(name: string): string {
  const encoded = encodeURIComponent(name);
  if (encoded.length <= FOLDER_NAME_LENGTH) return encoded;
  return `${encoded.slice(0, FOLDER_NAME_LENGTH)}-${createHash('sha256').update(name).digest('hex').slice(0, 16)}`;
}

export function openState(home: string, name: string): AgentState {
  const directory = join(home, 'agents', folderName(name));
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    // The file stays open, and so locked, until this process ends.
    if (tryLock(openSync(join(directory, 'lock'), 'a', 0o600))) {
      const path = join(directory, 'agent.json');
      const saved = loadJson<{ id: string }>(path)?.id;
      const id = saved ?? randomUUID();
      if (!saved) saveJson(path, { id });
      return { id, directory };
    }
  } catch (error) {
    const fix = 'Set SCANSION_HOME to a folder that you can write to.';
    throw new Refusal('unavailable', `Cannot write to ${directory} (${messageOf(error)}). ${fix}`);
  }
  throw new Refusal(
    'conflict',
    `An agent named "${name}" is already running. Stop it, or give this one another --name.`,
  );
}
