// The secrets that this starter has seen in its job's commands. A script may pass one on with nothing that says what it is.
import { MASK, maskCommand, secretsIn } from '@scansion/protocol';

/** A shorter one would be found in harmless words. */
const LEAST_LENGTH = 6;
const MOST_SECRETS = 64;

/** The longest first, since one may hold another. */
const known: string[] = [];

export function noteSecrets(argv: readonly string[]): void {
  for (const secret of secretsIn(argv)) {
    if (known.length >= MOST_SECRETS || secret.length < LEAST_LENGTH || known.includes(secret)) continue;
    known.push(secret);
    known.sort((a, b) => b.length - a.length);
  }
}

/** For one of the job's processes. */
export function maskKnown(argv: readonly string[]): string[] {
  noteSecrets(argv);
  return maskCommand(argv).map((word) => known.reduce((text, secret) => text.replaceAll(secret, MASK), word));
}
