// The `slurm` part of a job. Each reader throws the cause alone.
import type { SlurmOptions } from '@scansion/protocol';
import { readSlurmSeconds } from './notation.ts';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, min: 60, h: 3600, d: 86_400 };
const MOST_SECONDS = 365 * 86_400;
const NAMES = ['partition', 'account', 'qos', 'constraint', 'reservation', 'gres'] as const;

function readTime(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text.toLowerCase()) ?? [];
  const seconds = readSlurmSeconds(text) ?? Number(amount) * (UNIT_SECONDS[unit] ?? Number.NaN);
  if (seconds > 0 && seconds <= MOST_SECONDS) return seconds;
  throw new Error(
    `"${text.slice(0, 40)}" is not a time limit of up to a year. Write minutes, 1:30:00, 2-00:00:00, 90m or 2h`,
  );
}

export function readSlurmOption(key: string, text: string): SlurmOptions {
  if (key === 'time') return { timeSeconds: readTime(text) };
  if (!NAMES.some((name) => name === key)) throw new Error(`There is no such key. Use time, ${NAMES.join(', ')}`);
  if (/\p{Cc}/u.test(text)) throw new Error('Write it on one line');
  return { [key]: text };
}
