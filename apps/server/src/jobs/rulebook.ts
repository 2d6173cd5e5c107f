// The rules in force: the built-in ones, under what experts have saved. A change is in force once it is on disk.
import { createHash } from 'node:crypto';
import { byPrecedence, type Policy } from '@scansion/analysis';
import { parseStoredRule, type Rule } from '@scansion/analysis/rules';
import { LIMITS, messageOf, Refusal } from '@scansion/protocol';
import type { Database } from '../store/database.ts';
import { addVersions, readLatestVersions, type StoredVersion } from '../store/rule-versions.ts';
import { readBuiltInRules } from './built-in-rules.ts';

/** The search's thresholds have versions too, under an id that no rule can have. */
export const THRESHOLDS = '(thresholds)';

export interface Entry {
  id: string;
  text: string;
  builtInText: string | null;
  version: number;
  /** Undefined if the stored text is no longer a valid rule, and `fault` says why. */
  rule?: Rule;
  fault?: string;
}

export interface Edit {
  id: string;
  /** Null removes the rule, or resets a built-in one. */
  text: string | null;
  note: string | null;
  /** The version that the writer last saw: null for none, and undefined to write over any. */
  base: number | null | undefined;
}

/** Tells which rules and thresholds were in force. A rulebook replaces its own at each change. */
export interface Edition {
  /** A hash of the server's version and its built-in rules. */
  release: string;
  /** How many versions had been saved, of all rules together. */
  saves: number;
}

export class Rulebook implements Policy {
  edition: Edition;
  rules: readonly Rule[] = [];
  thresholds: Policy['thresholds'];
  readonly #database: Database;
  readonly #builtIn: Map<string, string>;
  readonly #latest = new Map<string, StoredVersion>();
  readonly #entries = new Map<string, Entry>();
  #writing: Promise<unknown> = Promise.resolve();
  /** The last one that `asOf` made. */
  #earlier: Rulebook | undefined;

  private constructor(database: Database, builtIn: Map<string, string>, release: string) {
    this.edition = { release, saves: 0 };
    this.#database = database;
    this.#builtIn = builtIn;
  }

  static async load(database: Database, builtInDirectory: string, serverVersion: string): Promise<Rulebook> {
    const builtIn = await readBuiltInRules(builtInDirectory);
    const hash = createHash('sha256').update(JSON.stringify([serverVersion, ...[...builtIn.values()].sort()]));
    const rulebook = new Rulebook(database, builtIn, hash.digest('base64url').slice(0, 12));
    for (const id of rulebook.#builtIn.keys()) rulebook.#enter(id);
    rulebook.#adopt(await readLatestVersions(database));
    return rulebook;
  }

  /** What was in force then, with this release's built-in rules. Later changes leave it as it is. */
  async asOf({ saves }: Edition): Promise<Policy> {
    if (saves === this.edition.saves) return { rules: this.rules, thresholds: this.thresholds };
    if (saves === this.#earlier?.edition.saves) return this.#earlier;
    const earlier = new Rulebook(this.#database, this.#builtIn, this.edition.release);
    const versions = await readLatestVersions(this.#database, saves);
    for (const id of this.#builtIn.keys()) earlier.#enter(id, this.#entries);
    earlier.#adopt(versions, this.#entries);
    this.#earlier = earlier;
    return earlier;
  }

  get entries(): Entry[] {
    return [...this.#entries.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  rule(id: string): Rule | undefined {
    return this.#entries.get(id)?.rule;
  }

  find(id: string): Entry {
    const entry = this.#entries.get(id);
    if (entry) return entry;
    throw new Refusal('not-found', `There is no rule "${id.slice(0, 200)}". "scansion rules list" lists them.`);
  }

  versionOf(id: string): number {
    return this.#latest.get(id)?.version ?? 0;
  }

  /** Saves all of the edits or none. Answers with the ids that changed. */
  write(edits: Edit[], author: string): Promise<string[]> {
    const written = this.#writing.then(async () => {
      const versions = edits.flatMap((edit) => this.#versionFor(edit, author) ?? []);
      const added = versions.filter(({ id, text }) => id !== THRESHOLDS && text !== null && !this.#entries.has(id));
      if (added.length > 0 && this.#entries.size + added.length > LIMITS.rules) {
        throw new Refusal('too-large', `A server has at most ${LIMITS.rules} rules. Remove some first.`);
      }
      await this.#database.write((transaction) => addVersions(transaction, versions));
      this.#adopt(versions);
      return versions.map(({ id }) => id);
    });
    this.#writing = written.catch(() => {});
    return written;
  }

  #versionFor({ id, text: given, note, base }: Edit, author: string): StoredVersion | undefined {
    const latest = this.#latest.get(id);
    const present = id === THRESHOLDS || this.#entries.has(id) ? this.versionOf(id) : null;
    if (base !== undefined && base !== present) {
      const deed = latest ? `${latest.author} has saved version ${latest.version} of it` : 'it is a built-in rule';
      const what = id === THRESHOLDS ? 'The thresholds were' : `${id} was`;
      throw new Refusal('conflict', `${what} not saved: ${deed}. Look at that, then save again from it.`);
    }
    // The shipped text is no override, so a later release's rule takes its place.
    const isShipped = given?.replaceAll('\r\n', '\n').trim() === this.#builtIn.get(id)?.trim();
    const text = isShipped ? null : given;
    if (text === (latest?.text ?? null)) return undefined;
    return { id, version: this.versionOf(id) + 1, author, savedAt: Date.now(), note, text };
  }

  #adopt(versions: StoredVersion[], parsed?: Map<string, Entry>): void {
    for (const version of versions) {
      this.#latest.set(version.id, version);
      if (version.id === THRESHOLDS) this.thresholds = JSON.parse(version.text ?? '{}');
      else this.#enter(version.id, parsed);
    }
    this.rules = [...this.#entries.values()].flatMap(({ rule }) => rule ?? []).sort(byPrecedence);
    const saves = [...this.#latest.values()].reduce((sum, { version }) => sum + version, 0);
    if (saves !== this.edition.saves) this.edition = { ...this.edition, saves };
  }

  /** A text that is among the `parsed` is not parsed again. */
  #enter(id: string, parsed?: Map<string, Entry>): void {
    const builtInText = this.#builtIn.get(id) ?? null;
    const text = this.#latest.get(id)?.text ?? builtInText;
    if (text === null) return void this.#entries.delete(id);
    const entry: Entry = { id, text, builtInText, version: this.versionOf(id) };
    try {
      const known = parsed?.get(id);
      entry.rule = (known?.text === text && known.rule) || parseStoredRule(text, id);
    } catch (error) {
      entry.fault = messageOf(error);
    }
    this.#entries.set(id, entry);
  }
}
