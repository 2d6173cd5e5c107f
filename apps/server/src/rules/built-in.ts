import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseRule } from '@scansion/analysis/rules';
import { messageOf, Refusal } from '@scansion/protocol';

/** Each rule's text by its id. */
export async function readBuiltInRules(directory: string): Promise<Map<string, string>> {
  try {
    const names = (await readdir(directory)).filter((name) => name.endsWith('.yaml'));
    const read = async (name: string) => {
      const text = await readFile(join(directory, name), 'utf8');
      return [parseRule(text, name).id, text] as const;
    };
    return new Map(await Promise.all(names.map(read)));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'unavailable',
      `Cannot read the rules in ${directory} (${messageOf(error)}). Reinstall Scansion.`,
    );
  }
}
