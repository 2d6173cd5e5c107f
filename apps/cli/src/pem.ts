import { readFileSync } from 'node:fs';
import { messageOf, Refusal } from '@scansion/protocol';

export function readPem(path: string, flag: string): string {
  try {
    const text = readFileSync(path, 'utf8');
    if (text.includes('-----BEGIN ')) return text;
    throw new Error('it is not in PEM');
  } catch (error) {
    throw new Refusal('bad-input', `Cannot read ${flag} ${path}: ${messageOf(error)}.`);
  }
}
