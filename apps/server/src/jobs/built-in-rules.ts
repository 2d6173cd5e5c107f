import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { messageOf, Refusal } from '@scansion/protocol';

/** Each rule's text by its id, which is its file's name. */
export async function readBuiltInRules(directory: string): Promise<Map<string, string>> {
  try {
    const names = (await readdir(directory)).filter((name) => name.endsWith('.yaml'));
    const read = async (name: string) =>
      [basename(name, '.yaml'), await readFile(join(directory, name), 'utf8')] as const;
    return new Map(await Promise.all(names.map(read)));
  } catch (error) {
    throw new Refusal(
      'unavailable',
      `Cannot read the rules in ${directory} (${messageOf(error)}). Reinstall Scansion.`,
    );
  }
}
