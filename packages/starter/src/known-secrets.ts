// The secrets that this starter has seen in its job's commands and environment.
// A script may pass one on with nothing that says what it is.
import { MASK, maskCommand, secrecyOf, secretsIn } from '@scansion/protocol';

/** A shorter one would be found in harmless words. */
const LEAST_LENGTH = 6;
const MOST_SECRETS = 64;

/** As in POSTGRES_PASSWORD=postgres. Masking it wherever it stands would only give it away. */
const PLAIN_WORD = /^[a-z]{1,12}$/;

const noted = new Set<string>();
/** The longest first, since one may hold another. */
let known: string[] | undefined;

/** A value with spaces is searched only if its name marks it: it may be a shell's function, full of other names. */
function secretsOfEnvironment(): string[] {
  return Object.entries(process.env)
    .filter(([name, value = '']) => name !== 'PWD' && name !== 'OLDPWD' && (secrecyOf(name) || !/\s/.test(value)))
    .flatMap(([name, value]) => secretsIn(['env', `${name}=${value}`]))
    .filter((secret) => secret.length >= LEAST_LENGTH && !PLAIN_WORD.test(secret));
}

const longestFirst = (a: string, b: string) => b.length - a.length;

function noteSecrets(argv: readonly string[]): string[] {
  known ??= secretsOfEnvironment().sort(longestFirst);
  for (const secret of secretsIn(argv)) {
    if (noted.size >= MOST_SECRETS || secret.length < LEAST_LENGTH || noted.has(secret)) continue;
    noted.add(secret);
    known.push(secret);
    known.sort(longestFirst);
  }
  return known;
}

/** For the job's command, or that of one of its processes. */
export function maskKnown(argv: readonly string[]): string[] {
  const secrets = noteSecrets(argv);
  return maskCommand(argv).map((word) => secrets.reduce((text, secret) => text.replaceAll(secret, MASK), word));
}
