import { chmodSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { isLight } from '@scansion/client/installation';
import { print } from '@scansion/client/terminal';
import { packLightStarter } from '@scansion/light-starter/pack';
import { formatBytes, Refusal } from '@scansion/protocol';
import { saveFile } from '../save-file.ts';

export async function writeLightStarter(file: string): Promise<void> {
  if (isLight()) throw new Refusal('conflict', 'This is the light starter already. Copy its file.');
  const { text, systems } = packLightStarter();
  const bytes = await saveFile(file, async () => Readable.from([Buffer.from(text)]));
  const { mode } = statSync(file);
  // Whoever may read it may run it.
  chmodSync(file, mode | ((mode & 0o444) >> 2));
  print(`Wrote ${file} (${formatBytes(bytes)}), for ${systems.join(' and ')}.`);
}
