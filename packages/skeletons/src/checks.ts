// Bad options are refused at the call, not at the first read.

export function checkWhole(option: string, value: number, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
  throw new RangeError(`${option} is ${String(value)}. Give a whole number ${range}.`);
}

export function checkMetricName(name: string): void {
  if (typeof name === 'string' && /^[A-Za-z][\w.-]{0,79}$/.test(name)) return;
  throw new TypeError(`"${name}" is not a name. Use a letter, then up to 79 letters, digits, ".", "_" and "-".`);
}

export function checkInput(items: unknown, total: number | undefined): void {
  if (total !== undefined) checkWhole('total', total, 0);
  const input = Object(items);
  if (Symbol.iterator in input || Symbol.asyncIterator in input) return;
  throw new TypeError('The items must be an array, an iterable or an async iterable.');
}
