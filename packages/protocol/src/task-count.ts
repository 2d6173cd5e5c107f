// A farm that reports its own tasks counts them exactly. One that is watched from outside may start and end one unseen.
import type { Status } from './schemas/index.ts';
import { formatNumber } from './units.ts';

export type TaskCount = Status['taskCount'];
export type Precision = TaskCount['precision'];

const LEAST_PRECISE_FIRST: Precision[] = ['at-least', 'about', 'exact'];
const WORDS: Record<Precision, string> = { exact: '', about: 'about ', 'at-least': 'at least ' };

/** Null if there are none. */
export function addTaskCounts(counts: readonly TaskCount[]): TaskCount | null {
  const precision = LEAST_PRECISE_FIRST.find((each) => counts.some((count) => count.precision === each));
  return precision ? { tasks: counts.reduce((total, { tasks }) => total + tasks, 0), precision } : null;
}

export const qualify = (figure: string, precision: Precision = 'exact'): string => WORDS[precision] + figure;

export const formatTaskCount = ({ tasks, precision }: TaskCount): string => qualify(formatNumber(tasks), precision);
