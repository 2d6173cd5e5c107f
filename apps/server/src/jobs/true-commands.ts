// The commands of submitted jobs that hold secrets. The store has only the masked ones. A true one is in a private file
// while its job waits, in memory alone while it runs and may yet be retried, and nowhere once it has ended.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { attempt } from '@scansion/procfs';
import {
  assignmentsOf,
  type JobSpec,
  type JobState,
  MASK,
  maskCommand,
  maskSpec,
  messageOf,
  Refusal,
} from '@scansion/protocol';
import { log } from '../log.ts';

type Commands = Pick<JobSpec, 'command' | 'tools' | 'env'>;

interface Kept {
  commands: Commands;
  isOnDisk: boolean;
  /** Runs until the job is in the store. Its launcher may refuse it first. */
  expiry?: NodeJS.Timeout;
}

const SUBMITTING_MS = 600_000;
/** No argument of a program can hold it. */
const STAND_IN = '\0';

const linesOf = (commands: Commands) => [
  commands.command,
  ...(commands.tools ?? []),
  ['env', ...assignmentsOf(commands)],
];
const holdsMask = (commands: Commands) =>
  linesOf(commands)
    .flat()
    .some((word) => word.includes(MASK));

/** Whether a mask stands where a secret would. */
function isMasked(commands: Commands): boolean {
  const count = (words: string[]) => words.join().split(STAND_IN).length;
  return linesOf(commands).some((words) => {
    const marked = words.map((word) => word.replaceAll(MASK, STAND_IN));
    return count(maskCommand(marked)) < count(marked) || words.some((word) => word.includes(`//${MASK}@`));
  });
}

export class TrueCommands {
  readonly #directory: string;
  readonly #kept = new Map<string, Kept>();

  constructor(home: string) {
    this.#directory = join(home, 'commands');
    for (const name of attempt(() => readdirSync(this.#directory)) ?? []) {
      const commands = attempt((): Commands => JSON.parse(readFileSync(this.#path(name), 'utf8')));
      if (commands) this.#kept.set(name, { commands, isOnDisk: true });
      else rmSync(this.#path(name), { force: true });
    }
  }

  /** Refuses a command that was copied from a job's page. */
  check(spec: JobSpec): void {
    if (!isMasked(spec)) return;
    throw new Refusal('bad-input', `The command has ${MASK} where a secret was masked. Put the secret in its place.`);
  }

  /** Call it before the job is created. */
  keep(id: string, { command, tools, env }: JobSpec): void {
    const commands = { command, ...(tools && { tools }), ...(env && { env }) };
    // One that has a mask's characters of its own is kept too, so that a mask is never run by mistake.
    if (!holdsMask(maskSpec(commands))) return;
    const expiry = setTimeout(() => this.#kept.delete(id), SUBMITTING_MS).unref();
    this.#kept.set(id, { commands, isOnDisk: false, expiry });
  }

  /** For an active job from the store, which has the true command of one that the first release queued. */
  adopt(id: string, stored: JobSpec): void {
    if (!this.#kept.has(id) && !isDeepStrictEqual(stored, maskSpec(stored))) this.keep(id, stored);
  }

  /** The spec to run. */
  restore(id: string, spec: JobSpec): JobSpec {
    const kept = this.#kept.get(id);
    if (kept) return { ...spec, ...kept.commands };
    if (!holdsMask(spec)) return spec;
    throw new Refusal(
      'conflict',
      'Its command holds a secret, which is in no backup and is not kept on disk once a job runs. Submit it again.',
    );
  }

  /** Call it with each state that the job is committed in. */
  follow(id: string, state: JobState): void {
    const kept = this.#kept.get(id);
    if (!kept) return;
    clearTimeout(kept.expiry);
    const waits = state === 'queued';
    if (!waits && state !== 'running') this.#kept.delete(id);
    if (waits === kept.isOnDisk) return;
    try {
      if (waits) {
        mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
        writeFileSync(this.#path(id), JSON.stringify(kept.commands), { mode: 0o600, flush: true });
      } else rmSync(this.#path(id), { force: true });
      kept.isOnDisk = waits;
    } catch (error) {
      attempt(() => rmSync(this.#path(id)));
      log.error({ job: id, cause: messageOf(error) }, "Could not save or remove a job's true command");
    }
  }

  /** Clears away what a server that was killed has left. */
  keepOnly(isActive: (id: string) => boolean): void {
    for (const id of this.#kept.keys()) if (!isActive(id)) this.follow(id, 'lost');
  }

  #path(id: string): string {
    return join(this.#directory, id);
  }
}
