// A job with no name of its own may be named after its script, which is a word of its command. A link that hides
// commands gets the program that runs the script instead, wherever the name stands.
import { baseOf, defaultName, innerOf, type JobSummary } from '@scansion/protocol';
import type { Reader } from '../store/transaction.ts';

/** A name with no dot, such as `run`, would be found in harmless sentences. */
const DOTTED_WORD = /[\p{L}\p{N}_+@-]+(?:\.[\p{L}\p{N}_+@-]+)+/gu;

function runsScript(command: readonly string[]): boolean {
  const inner = innerOf(command);
  return inner?.kind === 'command' ? runsScript(inner.words) : inner?.kind === 'script' || inner?.kind === 'module';
}

/** Undefined if the name was chosen, or is a program's. */
export function standInFor({ name, command }: Pick<JobSummary, 'name' | 'command'>): string | undefined {
  const program = baseOf(command[0] ?? '');
  if (name === program || name !== defaultName(command)) return undefined;
  return name.includes('.') || runsScript(command) ? `${program} …` : undefined;
}

export class ScriptNames {
  readonly #standIns = new Map<string, string>();

  static async load(reader: Reader): Promise<ScriptNames> {
    const names = new ScriptNames();
    const sql = 'SELECT DISTINCT name, stand_in AS standIn FROM script_names JOIN jobs USING (job_key)';
    for (const { name, standIn } of await reader.read<{ name: string; standIn: string }>(sql)) {
      names.#standIns.set(name, standIn);
    }
    return names;
  }

  add(job: JobSummary): void {
    const standIn = standInFor(job);
    if (standIn) this.#standIns.set(job.name, standIn);
  }

  redactName(name: string): string {
    return this.#standIns.get(name) ?? name;
  }

  redactText(text: string): string {
    return this.#standIns.size > 0 ? text.replace(DOTTED_WORD, (word) => this.redactName(word)) : text;
  }
}
