// Tells from the name of an option, a variable, a header or a key whether its value is a secret.

/** A `likely` one is left readable if its value is plainly something else: a small number, a switch or a file. */
export type Secrecy = 'sure' | 'likely';

const anyOf = (words: string) => new Set(words.split(' '));

/** Also as the end of a longer word, as in PGPASSWORD. */
const SURE =
  /(?:password|passwd|passphrase|passcode|secret|token|jwt|(?:api|access|secret|private|auth|encryption|signing|license|master)key|(?:ssh|db|pg|admin|root|user|my|bind|store|key|require)(?:pass|pwd?)|masterauth)$/;
const LIKELY = anyOf(
  'key pass pw pwd pat auth authorization bearer cookie credential credentials creds secrets passwords otp sig signature',
);
/** Before a likely word, these leave no doubt. */
const CONFIRMING = anyOf('api access secret private auth db admin root user');
/** Alone, these count a model's tokens or list keys to look things up by. */
const PLURAL = /\b(?:api|access|auth|secret|private) ?(?:keys|tokens)$/;
/** Before the word, these make it a switch, a model's token, or a key to look things up by. */
const OTHER_SENSE = anyOf(
  'no ask prompt skip max min num per pad eos bos unk sep cls mask stop ' +
    'sort primary foreign partition cache group join index public first second single multi two',
);
/** As the last word, these make it something about a secret. */
const ABOUT = anyOf(
  'file files path dir directory fd stdin env var command cmd helper store name id ids type format mode method ' +
    'url uri endpoint host port user username length len size count limit budget ttl timeout sock column field',
);
/** Spares nearly every name the work of being split. */
const HINT = /pass|secret|token|key|pw|pat|auth|bearer|cookie|cred|otp|sig|jwt/i;

export function secrecyOf(name: string): Secrecy | undefined {
  if (!HINT.test(name)) return undefined;
  const spaced = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  const words = spaced.match(/[a-z]+/g) ?? [];
  if (PLURAL.test(words.join(' '))) return 'likely';
  if (ABOUT.has(words.at(-1) ?? '')) return undefined;
  const last = words.length - 1;
  const at = words.findLastIndex((word, at) => SURE.test(word) || (at === last && LIKELY.has(word)));
  const [before = '', word = ''] = [words[at - 1], words[at]];
  if (at < 0) return /\b(?:api|access|private) key\b/.test(words.join(' ')) ? 'likely' : undefined;
  if (OTHER_SENSE.has(before) && !/^(?:password|secret)$/.test(word)) return undefined;
  if (/^(?:no|ask|prompt|skip)$/.test(before)) return undefined;
  return at === last && (SURE.test(word) || CONFIRMING.has(before)) ? 'sure' : 'likely';
}

/** Options that take a secret only after a certain program. */
export interface ShortOptions {
  /** Matches the option at the start of a word. What is left of the word is the value, or else the next word is. */
  option: RegExp;
  /** Given alone, the option asks for the password instead. */
  isAttachedOnly?: true;
  /** The value is a user's name, this character, and the secret. */
  after?: string;
  /** The rest of the line is another program's. */
  isWrapper?: true;
}

const BY_PROGRAM: [string, ShortOptions][] = [
  ['curl', { option: /^(?:-[fksSLvi]*[uU]|--(?:proxy-)?user$)/, after: ':' }],
  ['http https xh', { option: /^-a$/, after: ':' }],
  ['lftp', { option: /^-u$/, after: ',' }],
  ['smbclient rpcclient', { option: /^(?:-U|--user$)/, after: '%' }],
  ['mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump', { option: /^-p/, isAttachedOnly: true }],
  ['7z 7za 7zz rar unrar', { option: /^-p/, isAttachedOnly: true }],
  ['sshpass', { option: /^-p/, isWrapper: true }],
  // `login` is the subcommand of docker, podman, helm, az and oc.
  ['login twine mongo mongosh mongodump mongorestore mongoimport mongoexport', { option: /^-p/ }],
  ['zip unzip sqlcmd bcp ipmitool mosquitto_pub mosquitto_sub', { option: /^-P/ }],
  ['redis-cli redis-benchmark', { option: /^-a$/ }],
  ['ldapsearch ldapadd ldapmodify ldapdelete', { option: /^-w/ }],
  ['openssl', { option: /^-[kK]$/ }],
  ['keytool jarsigner', { option: /^-\w*pass$/ }],
];

export const SHORT_OPTIONS = new Map(
  BY_PROGRAM.flatMap(([programs, options]) => programs.split(' ').map((program) => [program, options] as const)),
);
