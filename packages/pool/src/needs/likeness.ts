// Which earlier runs are most like a job.
import { type Inputs, isDefaultName, type Needs } from '@scansion/protocol';
import type { Lesson } from './lesson.ts';
import { programOf } from './program.ts';

/** No prediction looks at more runs than this. */
export const MOST_RUNS = 100;

/** The ways in which two jobs can be alike, the closest first. */
const LEVELS = {
  command: 'same-command',
  /** The same words, with files that have changed or in another directory. */
  words: 'same-program',
  namedProgram: 'same-program',
  program: 'same-program',
  name: 'same-name',
} as const satisfies Record<string, Needs['level']>;

type Likeness = keyof typeof LEVELS;
export const LIKENESSES = Object.keys(LEVELS) as Likeness[];

/** Two jobs are alike in a way if both have the same key for it. Only equality matters, so a key may be hashed. */
export type Keys = Partial<Record<Likeness, string>>;

export interface Run extends Lesson {
  keys: Keys;
}

export interface Described {
  name: string;
  command: string[];
  directory: string | null;
  inputs: Inputs | undefined;
  attached?: boolean;
}

/** A default name says no more than the command does. */
function isChosen({ name, command, attached }: Described): boolean {
  if (isDefaultName(name, command)) return false;
  // An attached job has the kernel's name for it: that of the program or its script, cut short.
  return !attached || !command.some((word) => word.slice(word.lastIndexOf('/') + 1).startsWith(name));
}

export function keysOf(job: Described): Keys {
  const { name, command, inputs } = job;
  const directory = job.directory ?? '';
  const program = programOf(command, directory);
  return {
    command: JSON.stringify([command, directory, inputs?.fingerprint]),
    words: JSON.stringify([command, program]),
    program,
    ...(isChosen(job) && { namedProgram: JSON.stringify([name, program]), name }),
  };
}

export interface Similar {
  level: Needs['level'];
  /** Newest first. */
  runs: Run[];
  /** Runs that are still more alike, but none of which got to its end. */
  closerBounds: Run[];
}

/** The closest group that has a whole run, or else the closest that has any. `history` is newest first. */
export function findSimilar(keys: Keys, history: readonly Run[]): Similar | undefined {
  const groups = LIKENESSES.flatMap((likeness) => {
    const alike = keys[likeness] === undefined ? [] : history.filter((run) => run.keys[likeness] === keys[likeness]);
    // People give names to tell apart what a command does not show, such as its environment.
    const namesakes = alike.filter((run) => keys.name !== undefined && run.keys.name === keys.name);
    const runs = (namesakes.some(isWhole) ? namesakes : alike).slice(0, MOST_RUNS);
    return runs.length > 0 ? [{ likeness, runs }] : [];
  });
  const hasNamesakes = groups.some(({ likeness, runs }) => likeness === 'name' && runs.some(isWhole));
  const best =
    groups.find(({ likeness, runs }) => {
      const isNamedOtherwise = likeness === 'program' && hasNamesakes && runs.every((run) => run.keys.name);
      return runs.some(isWhole) && !isNamedOtherwise;
    }) ?? groups[0];
  if (!best) return undefined;
  const closerBounds = best === groups[0] || groups[0]?.runs.some(isWhole) ? [] : (groups[0]?.runs ?? []);
  return { level: LEVELS[best.likeness], runs: best.runs, closerBounds };
}

const isWhole = (run: Run) => !run.isLowerBound;
