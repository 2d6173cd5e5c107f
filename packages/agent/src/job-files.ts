// What this machine has of a job's files. A mount that hangs must not hold up whoever asks.
import { access, constants } from 'node:fs/promises';
import { homedir } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { getSystemErrorMap } from 'node:util';
import { attempt } from '@scansion/procfs';
import { type Inputs, LIMITS } from '@scansion/protocol';
import { describeInputs } from '@scansion/starter/inputs';

const LOOK_MS = 2000;
/** A look that hangs takes one of Node's few threads for good, so it is not repeated. */
const looks = new Map<string, Promise<string | null>>();

/** A container's user may have no home. */
export const expandHome = (path: string) => path.replace(/^~/, () => attempt(homedir) ?? '/');

/** The system's words alone, without the path. */
export function causeOf(error: unknown): string {
  const { errno = 0, code = 'it failed' } = error as NodeJS.ErrnoException;
  return (getSystemErrorMap().get(errno)?.[1] ?? code).slice(0, LIMITS.nameLength);
}

/** Null if this user can enter it. */
export function findProblem(directory: string): Promise<string | null> {
  // The dot makes the kernel search the directory, as entering it does.
  const look =
    looks.get(directory) ??
    access(`${expandHome(directory)}/.`, constants.F_OK)
      .then(() => null, causeOf)
      .finally(() => looks.delete(directory));
  looks.set(directory, look);
  return Promise.race([look, delay(LOOK_MS, 'its file system does not answer', { ref: false })]);
}

export async function findInputs(command: string[], directory: string | null): Promise<Inputs | undefined> {
  const path = directory ?? '~';
  return (await findProblem(path)) === null ? describeInputs(command, expandHome(path)) : undefined;
}
