// What an expert does to the rules. Only a valid rule whose tests pass is saved.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DEFAULT_THRESHOLDS } from '@scansion/analysis';
import { parseRule, parseStoredRule, testRule, withMode } from '@scansion/analysis/rules';
import { LIMITS, Refusal, type RuleMode, type Thresholds } from '@scansion/protocol';
import { type Rulebook, THRESHOLDS } from '../jobs/rulebook.ts';
import { readVersion } from '../store/rule-versions.ts';
import { asStored, type Reader } from '../store/transaction.ts';

/** Who edits, and the version that they last saw. */
interface Writer {
  who: string;
  base: number | null;
}

/** Answers with the rule's id. */
function vet(text: string, sourceName: string, parse = parseRule): string {
  const rule = parse(text, sourceName);
  const [fault, ...more] = testRule(rule);
  if (fault === undefined) return rule.id;
  throw new Refusal(
    'bad-input',
    `Not saved, since a test fails${more.length ? ` (and ${more.length} more)` : ''}. ${fault}`,
  );
}

export class Editing {
  readonly #reader: Reader;
  readonly #rulebook: Rulebook;

  constructor(reader: Reader, rulebook: Rulebook) {
    this.#reader = reader;
    this.#rulebook = rulebook;
  }

  async save(id: string, given: string, { who, base }: Writer, note: string | null): Promise<void> {
    const text = asStored(given);
    const own = vet(text, id.slice(0, LIMITS.nameLength));
    if (own !== id) {
      const fix = `Put "id: ${id.slice(0, LIMITS.nameLength)}" back, or save it as a new rule.`;
      throw new Refusal('bad-input', `The text is of another rule, ${own}. ${fix}`);
    }
    await this.#rulebook.write([{ id, text, note, base }], who);
  }

  async setMode(id: string, mode: RuleMode, { who, base }: Writer): Promise<void> {
    const { text, rule, builtInText } = this.#rulebook.find(id);
    // Going back to the shipped mode leaves no override behind, though the shipped text may have no `mode` line.
    const isShipped = builtInText !== null && rule && text === withMode(builtInText, rule.mode);
    const isReset = isShipped && parseRule(builtInText, id).mode === mode;
    const switched = asStored(isReset ? builtInText : withMode(text, mode));
    // Whatever is in force can be switched off.
    vet(switched, id, parseStoredRule);
    await this.#rulebook.write([{ id, text: switched, note: `Switched to ${mode}.`, base }], who);
  }

  async restore(id: string, version: number, writer: Writer): Promise<void> {
    const old = version === 0 ? { text: null } : await readVersion(this.#reader, id, version);
    const text = old && (old.text ?? this.#rulebook.find(id).builtInText);
    if (!text) throw new Refusal('not-found', `The rule has no text at version ${version}. Choose another version.`);
    await this.save(id, text, writer, version === 0 ? 'Restored the built-in rule.' : `Restored version ${version}.`);
  }

  async remove(id: string, { who, base }: Writer): Promise<void> {
    const note = this.#rulebook.find(id).builtInText === null ? 'Removed.' : 'Reset to the built-in rule.';
    await this.#rulebook.write([{ id, text: null, note, base }], who);
  }

  async import(
    files: { name: string; text: string }[],
    who: string,
  ): Promise<{ saved: string[]; unchanged: string[] }> {
    if (files.length > LIMITS.rules) throw new Refusal('too-large', `A server has at most ${LIMITS.rules} rules.`);
    const byId = new Map<string, { name: string; text: string }>();
    for (const { name, text: given } of files) {
      const text = asStored(given);
      const id = vet(text, name);
      const twin = byId.get(id);
      if (twin) throw new Refusal('bad-input', `${twin.name} and ${name} are both the rule ${id}. Import one of them.`);
      byId.set(id, { name, text });
      await nextTurn();
    }
    const edits = [...byId].map(([id, { name, text }]) => ({
      id,
      text,
      note: `Imported from ${name}.`,
      base: undefined,
    }));
    const saved = await this.#rulebook.write(edits, who);
    return { saved, unchanged: [...byId.keys()].filter((id) => !saved.includes(id)) };
  }

  get thresholds(): Thresholds {
    const values = { ...DEFAULT_THRESHOLDS, ...this.#rulebook.thresholds };
    return { values, defaults: DEFAULT_THRESHOLDS, version: this.#rulebook.versionOf(THRESHOLDS) };
  }

  /** Only what differs from the default is kept, so that the rest follows later releases. */
  async setThresholds(values: Partial<Thresholds['values']>, { who, base }: Writer): Promise<void> {
    const own = Object.entries(values).filter(([hypothesis, value]) => value !== DEFAULT_THRESHOLDS[hypothesis]);
    const text = own.length > 0 ? JSON.stringify(Object.fromEntries(own)) : null;
    await this.#rulebook.write([{ id: THRESHOLDS, text, note: null, base: base ?? 0 }], who);
  }
}
