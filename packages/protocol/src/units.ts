export const UNITS = [
  'cores',
  'threads',
  'count',
  'bytes',
  'bytes/s',
  'seconds',
  'tasks/s',
  'share',
  'gain',
  'watts',
  'joules',
] as const;
export type Unit = (typeof UNITS)[number];

/** About three significant digits, with no trailing zeros. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  if (size >= 99_999.5 && size < 1e15) {
    const power = Math.floor(Math.log10(size + 0.5) / 3);
    return formatNumber(value / 1000 ** power) + (['k', 'M', 'G', 'T'][power - 1] ?? '');
  }
  return String(Number(value.toFixed(size >= 100 ? 0 : size >= 10 ? 1 : 2)));
}

export function formatBytes(bytes: number): string {
  const names = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(names.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${formatNumber(bytes / 1024 ** power)} ${names[power]}`;
}

export function formatSeconds(seconds: number): string {
  if (seconds > 0 && seconds < 0.001) return `${formatNumber(seconds * 1e6)} µs`;
  if (seconds > 0 && seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const minutes = Math.round(whole / 60);
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.floor(minutes / 1440)} d ${Math.floor((minutes % 1440) / 60)} h`;
}

/** "2 h" for "2 h 0 min". */
export const formatBriefSeconds = (seconds: number) => formatSeconds(seconds).replace(/ 0 \w+$/, '');

/** "1 core", "2.5 cores". */
export function formatCount(value: number, noun: string): string {
  const text = formatNumber(value);
  return `${text} ${noun}${text === '1' ? '' : 's'}`;
}

const FORMATS: Record<Unit, (value: number) => string> = {
  cores: (value) => formatCount(value, 'core'),
  threads: (value) => formatCount(value, 'thread'),
  count: formatNumber,
  bytes: formatBytes,
  'bytes/s': (value) => `${formatBytes(value)}/s`,
  seconds: formatSeconds,
  'tasks/s': (value) => `${formatNumber(value)} tasks/s`,
  share: (value) => `${Math.round(value * 100)}%`,
  watts: (value) => `${formatNumber(value)} W`,
  joules: (value) => (value >= 3.6e6 ? `${formatNumber(value / 3.6e6)} kWh` : `${formatNumber(value / 3600)} Wh`),
  gain: (value) => `${value.toFixed(2)}×`,
};

/** A value with its unit. What is unknown is a dash, never zero. */
export function format(value: number | null | undefined, unit: Unit): string {
  return value === null || value === undefined ? '–' : FORMATS[unit](value);
}

/** A shell leaves `{}` alone, but expands `{a,b}` and `{1..3}`. */
const isPlainWord = (word: string) => /^[\w@%+=:,./{}-]+$/.test(word) && !(word.includes('{') && /,|\.\./.test(word));

/** An argument list as one would type it to a shell. For showing only. */
export function formatCommand(argv: readonly string[]): string {
  return argv.map((word) => (isPlainWord(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
