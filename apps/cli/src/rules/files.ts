// Rules' texts, from files and from the server.
import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { call } from '@scansion/client/api';
import { LIMITS, messageOf, Refusal, type RuleSummary } from '@scansion/protocol';

export interface RuleText {
  /** A file's path, or a saved rule's id. */
  name: string;
  text: string;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  EEXIST: 'it is not a folder',
  ENOTDIR: 'a file stands where a folder should',
};

/** Turns a failure of the file system into a Refusal. */
export function onDisk<Result>(verb: 'read' | 'write', path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new Refusal('bad-input', `Cannot ${verb} ${path}: ${cause}.`);
  }
}

/** Reads only far enough past the limit for the text to be refused, so a huge file or an endless pipe costs nothing. */
export function readRuleFile(name: string): RuleText {
  return onDisk('read', name, () => {
    const bytes = Buffer.alloc(LIMITS.ruleBytes + 4);
    const descriptor = openSync(name, 'r');
    let length = 0;
    try {
      for (let count = 1; count > 0 && length < bytes.length; length += count) {
        count = readSync(descriptor, bytes, length, bytes.length - length, null);
      }
    } finally {
      closeSync(descriptor);
    }
    return { name, text: bytes.toString('utf8', 0, length) };
  });
}

/** At any depth. Hidden entries, such as .github, hold other tools' YAML. */
export function ruleFilesIn(folder: string): string[] {
  return onDisk('read', folder, () => readdirSync(folder, { withFileTypes: true }))
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? ruleFilesIn(path) : /\.ya?ml$/i.test(path) ? [path] : [];
    })
    .sort();
}

/** A file that is named twice, as by itself and by its folder, is read once. */
export function readRuleFiles(paths: string[]): RuleText[] {
  const names = paths.flatMap((path) => {
    const found = onDisk('read', path, () => statSync(path)).isDirectory() ? ruleFilesIn(path) : [path];
    if (found.length === 0) throw new Refusal('bad-input', `${path} holds no .yaml or .yml file.`);
    return found;
  });
  const byPath = new Map(names.map((name) => [resolve(name), name]));
  return [...byPath.values()].map(readRuleFile);
}

export const getRules = async () => (await call('GET', ['rules'])).rules;

export async function getRuleTexts(rules: RuleSummary[]): Promise<RuleText[]> {
  const texts: RuleText[] = [];
  for (const { id } of rules) texts.push({ name: id, text: (await call('GET', ['rules', id])).text });
  return texts;
}
