import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseRule, type Rule } from '@scansion/analysis';
import { messageOf, Refusal } from '@scansion/protocol';

export async function readRules(directory: string): Promise<Rule[]> {
  try {
    const names = (await readdir(directory)).filter((name) => name.endsWith('.yaml')).sort();
    return await Promise.all(names.map(async (name) => parseRule(await readFile(join(directory, name), 'utf8'), name)));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'unavailable',
      `Cannot read the rules in ${directory} (${messageOf(error)}). Reinstall Scansion.`,
    );
  }
}
