import { Refusal } from '@scansion/protocol';

const PREFIXES = ['', 'k', 'm', 'g', 't', 'p'];
const MOST_BYTES = 2 ** 50;
const SIZE = /^([-+]?(?:\d+\.?\d*|\.\d+))\s*(?:([kmgtp])(?:i?b|i)?|(b|bytes?))?$/i;

/** Reads a size as people type it, in binary units. Throws a Refusal that says what to write. */
export function parseSize(text: string): number {
  const typed = text.trim();
  const refusal = (cause: string) => new Refusal('bad-input', `"${typed.slice(0, 40)}" ${cause}.`);
  if (/\d,\d/.test(typed)) throw refusal('has a comma, which can be read two ways. Write 1.5G or 1500M');
  const [, amount, prefix, bytesUnit] = (typed.length <= 40 && SIZE.exec(typed)) || [];
  if (amount === undefined) throw refusal('is not a size. Write a number and K, M, G or T, such as 512M or 1.5G');
  if (Number(amount) <= 0) throw refusal('is not above zero. Write a size such as 512M or 4G');
  if (!prefix && !bytesUnit) throw refusal(`has no unit. Write one, as in ${amount}M or ${amount}G`);
  const bytes = Math.ceil(Number(amount) * 1024 ** PREFIXES.indexOf(prefix?.toLowerCase() ?? ''));
  if (bytes > MOST_BYTES) throw refusal('is more than any machine has. Write at most 1024T');
  return bytes;
}
