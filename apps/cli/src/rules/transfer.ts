// Between the server and a folder, so that rules can live in git.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { checkRule } from '@scansion/analysis/rules';
import { call } from '@scansion/client/api';
import { print, printError } from '@scansion/client/terminal';
import { formatBytes, formatCount, LIMITS, Refusal } from '@scansion/protocol';
import { checkAll, faultsOf, tallyOf } from './check.ts';
import { getRules, getRuleTexts, onDisk, readRuleFile, readRuleFiles, ruleFilesIn } from './files.ts';

/** A checkout may have changed the line ends. */
const plainOf = (text: string) => text.replaceAll('\r\n', '\n').trim();

export async function exportRules(folder: string, options: { changed?: boolean; force?: boolean }): Promise<void> {
  const rules = (await getRules()).filter(({ origin }) => !options.changed || origin !== 'built-in');
  const texts = await getRuleTexts(rules);
  onDisk('write', folder, () => mkdirSync(folder, { recursive: true }));
  // A rule goes back to the file that holds it, whatever that is called.
  const idByPath = new Map(ruleFilesIn(folder).map((path) => [path, checkRule(readRuleFile(path).text).id]));
  const pathById = new Map([...idByPath].map(([path, id]) => [id, path]));
  const stale = texts.flatMap(({ name: id, text }) => {
    const path = pathById.get(id) ?? join(folder, `${id}.yaml`);
    const owner = idByPath.get(path) ?? id;
    if (owner !== id) {
      throw new Refusal('conflict', `Nothing was written: ${path} holds the rule ${owner}, not ${id}. Rename it.`);
    }
    const exists = existsSync(path);
    return exists && plainOf(readRuleFile(path).text) === plainOf(text) ? [] : [{ path, text, exists }];
  });
  const differing = stale.filter(({ exists }) => exists);
  if (differing.length > 0 && !options.force) {
    printError(...differing.map(({ path }) => `${path} differs from the server's rule.`));
    throw new Refusal('conflict', 'Nothing was written. Add --force to write over what differs, or import it first.');
  }
  for (const { path, text } of stale) onDisk('write', path, () => writeFileSync(path, text));
  const tally = `${stale.length} written, ${texts.length - stale.length} unchanged`;
  print(...stale.map(({ path }) => path), `Exported ${formatCount(texts.length, 'rule')} to ${folder}: ${tally}.`);
}

export async function importRules(paths: string[]): Promise<void> {
  const texts = readRuleFiles(paths);
  // The server checks too, but names only the first fault.
  const checked = checkAll(texts);
  const faults = checked.flatMap(faultsOf);
  if (faults.length > 0) {
    printError(...faults);
    throw new Refusal('bad-input', `Nothing was imported. ${tallyOf(checked)}`);
  }
  const files = texts.map(({ name, text }) => ({ name: basename(name).slice(-LIMITS.nameLength), text }));
  if (Buffer.byteLength(JSON.stringify({ files })) > LIMITS.ruleRequestBytes) {
    const limit = formatBytes(LIMITS.ruleRequestBytes);
    throw new Refusal('too-large', `Nothing was imported: the files are over ${limit} together. Import them in parts.`);
  }
  const { saved, unchanged } = await call('POST', ['rules'], { files });
  const tally = `${saved.length} saved, ${unchanged.length} unchanged`;
  print(...saved, `Imported ${formatCount(files.length, 'rule')}: ${tally}.`);
}
