// Masks the secrets in a command line. It takes time in proportion to the line, and masking twice changes nothing more.
// Any word may itself be a script, a URL or JSON, so each is searched as text. In doubt it masks too much.
import { type Secrecy, SHORT_OPTIONS, type ShortOptions, secrecyOf } from './secret-names.ts';
import { formatCommand } from './units.ts';

export { secrecyOf };

export const MASK = '***';

/** The password may hold an `@` or a `/` that should have been escaped. A port or an image's digest is none. */
const URL_PASSWORD = /(:\/\/[^\s/:"]*:)(?!\d{1,5}[/?])([^\s/"]+|[^\s@"]{1,200})(?=@(?!sha256:))/g;
/** A database's address with no scheme: Go's `me:x@tcp(db)/shop`, and Oracle's `me/x@db` where it is known for one. */
const DSN_PASSWORD =
  /((?<![\w.-])[\w.-]{1,64}:(?=\S{1,200}?@(?:tcp|unix)\()|(?:jdbc:oracle:\w{1,8}:)\w{1,64}\/)(\S{1,200})(?=@)/g;
const URL_TOKEN = /(https?:\/\/)([\w-]{20,})(?=[@:][^\s/]{0,200}(?<=@))/g;
/** Tokens that say what they are, wherever they stand. */
const KNOWN_TOKEN =
  /(?<![\w-])(?:(?:gh[pousr]_|hf_|npm_|[sr]k_live_)[A-Za-z\d]{20,}|(?:AIza|github_pat_|glpat-|xox[abp]-|sk-|pypi-Ag)[\w-]{20,}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)/g;

/** A chat's webhook is opened by its path alone. */
const WEBHOOK = /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]+)/g;
const SQL_PASSWORD = /(\b(?:password|identified (?:with \w{1,40} )?by) {1,8}')([^'\s\\][^']{0,200})(?=')/gi;

const NAME_OR_END = /[\w.-]+|[;|&\n]/g;
const ASSIGNS = /(?:\\?["']\]?)?(?:[?+]?=>?|[ \t]{1,8}(?:=>?|<-)[ \t]|:(?!\/\/|:))[ \t]{0,8}/y;
const SPACE = /(?:\\?["'])?,?(?:\s|\\\n)+|["'],/y;
const SCHEME = /(?:Bearer|Basic|Token|Digest|Negotiate|ApiKey) +/iy;
const OPTION = /["']?(?:--(?:[a-z][\w.-]{0,80})?|-[a-zA-Z])(?![^\s="'])/y;
/** A small number or a key of `sort`, a switch, or a file. */
const PLAIN =
  /["']?(?:\d{1,3}(?:[.,]\d{1,3}[a-zA-Z]{0,3}){0,3}[bdfghnrMV]{0,3}|true|false|yes|no|on|off|none|(?:~|\.{1,2})?\/[a-z.][a-z\d_.-]{0,60}(?:\/[\w.-]{0,60}){0,20}|[\w./-]{1,200}\.(?:pem|key|json|crt|txt))(?![^\s"';&|])/y;
/** In a script, the name of a variable that holds the secret. */
const VARIABLE = /"?\$(?:[A-Z_][A-Z\d_]{0,80}|\{\w{1,80}\})(?![^\s"';&|)])/y;
/** After these, a name's value is the next word: `aws configure set`, csh's `setenv`, and MPICH's `-genv`. */
const SETS = /^(?:-{0,2}(?:set|setenv)|-g?env)$/;
const SCRIPT_OPTION = /^-[a-z]*c$/;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** Where `closer` next stands unescaped, or else the end. */
function closingAt(text: string, closer: string, from: number): number {
  for (let at = from; at < text.length; at++) {
    if (text.startsWith(closer, at)) return at;
    if (text[at] === '\\' && closer !== "'") at++;
  }
  return text.length;
}

/** The end of a word as a shell reads it, or of the quotes that the whole command stands in. */
function wordEnd(text: string, from: number): number {
  for (let at = from; at < text.length; at++) {
    const opener = matchAt(/\\?["']|`|\$\(/y, text, at);
    if (opener) {
      if (at > from && opener.length === 1 && /^[\s;&|),\]}]?$/.test(text.charAt(at + 1))) return at;
      const closer = opener === '$(' ? ')' : opener;
      at = closingAt(text, closer, at + opener.length) + closer.length - 1;
      if (/[,)\]}]/.test(text.charAt(at + 1))) return at + 1;
    } else if (text[at] === '\\') at++;
    // A title or a listing has lost its quotes, so punctuation inside a word may be the secret's own.
    else if (matchAt(/\s|[;&|]{1,2}(?:\s|$)|[;&][\w.-]{1,40}=./y, text, at)) return at;
  }
  return text.length;
}

/** What is known of a value before it is read. */
interface Expected extends Pick<ShortOptions, 'after'> {
  secrecy: Secrecy;
  /** It is a word of its own, so it may turn out to be the next option. */
  isApart?: boolean;
}

/** Reads the words of one command in order, since a word can say that the next is a secret. */
class Masker {
  readonly found: string[] = [];
  #next: Expected | undefined;
  #program: ShortOptions | undefined;
  #lastName = '';

  /** In a script, spaces part words. Otherwise a value that opens the word runs to its end. */
  mask(word: string, isScript: boolean): string {
    const inUrl = (_: string, before: string, secret: string) => before + this.#take(secret);
    const text = word
      .replace(URL_PASSWORD, inUrl)
      .replace(DSN_PASSWORD, inUrl)
      .replace(URL_TOKEN, inUrl)
      .replace(WEBHOOK, inUrl)
      .replace(SQL_PASSWORD, inUrl)
      .replace(KNOWN_TOKEN, (token) => this.#take(token));
    const expected = this.#next;
    this.#next = undefined;
    const whole = expected && secretIn(text, 0, expected, () => text.length);
    if (whole) return text.slice(0, whole.from) + this.#take(text.slice(whole.from));
    const plainUntil = isScript ? -1 : text.search(/[\s"'?;&{]|$/);
    let [masked, copied, at] = ['', 0, 0];
    for (let name = matchAt(NAME_OR_END, text, at); name; name = matchAt(NAME_OR_END, text, at)) {
      at = NAME_OR_END.lastIndex;
      const start = at - name.length;
      const value = this.#valueAfter(name, text, start);
      if (!value) continue;
      if (value.at === text.length) {
        if (value.isApart) this.#next = value;
        continue;
      }
      const opensWord = start < plainUntil && !value.isApart;
      if (!opensWord && matchAt(VARIABLE, text, value.at)) continue;
      const quote = /["']/.exec(text.charAt(start - 1))?.[0];
      const isInQuotes = quote && !value.isApart && !text.slice(at, value.at).includes(quote);
      const secret = secretIn(text, value.at, value, (from) => {
        if (opensWord) return text.length;
        return isInQuotes ? closingAt(text, quote, from) : wordEnd(text, from);
      });
      if (!secret) continue;
      const quotes = /^\\?["']/.exec(text.slice(secret.from, secret.from + 2))?.[0] ?? '';
      const kept = !opensWord && text.endsWith(quotes, secret.to) ? quotes : '';
      const mask = this.#take(text.slice(secret.from + kept.length, secret.to - kept.length));
      masked += text.slice(copied, secret.from) + kept + mask + kept;
      copied = at = secret.to;
    }
    return masked + text.slice(copied);
  }

  /** A process that has set its title has it all in its first word. */
  maskAll(argv: readonly string[]): string[] {
    return argv.map((word, at) => this.mask(word, at === 0 || SCRIPT_OPTION.test(argv[at - 1] ?? '')));
  }

  #take(secret: string): string {
    this.found.push(secret);
    return MASK;
  }

  /** Where the value of this name begins, if it may be a secret. */
  #valueAfter(name: string, text: string, start: number): (Expected & { at: number }) | undefined {
    const end = start + name.length;
    const lastName = this.#lastName;
    this.#lastName = name;
    const apart = (expected: Expected) => {
      const space = end === text.length ? '' : matchAt(SPACE, text, end);
      return space === undefined ? undefined : { ...expected, isApart: true, at: end + space.length };
    };
    const secrecy = secrecyOf(name);
    const assigns = secrecy && matchAt(ASSIGNS, text, end);
    // `TOKEN= make` sets it to nothing.
    if (assigns && /^=\s/.test(assigns)) return undefined;
    if (secrecy && assigns) return { secrecy, at: end + assigns.length };
    if (secrecy && (name.startsWith('-') || SETS.test(lastName) || name === 'Bearer')) return apart({ secrecy });

    const program = this.#program;
    const option = program?.option.exec(name)?.[0];
    if (!program || !option) {
      this.#program = /^[;|&\n]/.test(name) && /\s/.test(text.charAt(end)) ? undefined : program;
      if (!program || !/[/=]/.test(text.charAt(end))) this.#program = SHORT_OPTIONS.get(name) ?? this.#program;
      return undefined;
    }
    if (program.isWrapper) this.#program = undefined;
    const expected = { secrecy: 'sure', after: program.after } as const;
    const at = start + option.length;
    if (/\S/.test(text.charAt(at))) return { ...expected, at };
    return program.isAttachedOnly ? undefined : apart(expected);
  }
}

function secretIn(text: string, at: number, { secrecy, isApart, after }: Expected, endOf: (from: number) => number) {
  if (isApart && matchAt(OPTION, text, at)) return undefined;
  if (secrecy === 'likely' && matchAt(PLAIN, text, at)) return undefined;
  const start = at + (matchAt(SCHEME, text, at)?.length ?? 0);
  const user = after && matchAt(after === ',' ? /["']?[^\s,"']{0,200},/y : /["']?[^\s:%"']{0,200}[:%]/y, text, start);
  if (after && !user?.endsWith(after)) return undefined;
  const from = start + (user?.length ?? 0);
  const quote = user && /^["']/.exec(user)?.[0];
  const to = quote ? closingAt(text, quote, from) : Math.min(text.length, endOf(from));
  return to > from ? { from, to } : undefined;
}

export function maskCommand(argv: readonly string[]): string[] {
  return new Masker().maskAll(argv);
}

/** What `maskCommand` takes out. */
export function secretsIn(argv: readonly string[]): string[] {
  const masker = new Masker();
  masker.maskAll(argv);
  return masker.found;
}

/** For a command whose words have been joined. Where they are still apart, `maskCommand` knows better where each ends. */
export function maskText(text: string): string {
  return new Masker().mask(text, true);
}

/** For what `formatCommand` wrote, whole or cut short. */
export function maskFormatted(line: string): string {
  const quoted = line.match(/(?:'[^']*'?|\\'|[^\s'])+/g) ?? [];
  const words = quoted.map((word) => word.replace(/'([^']*)'?|\\(')/g, '$1$2'));
  const masked = maskCommand(words);
  return masked.every((word, at) => word === words[at]) ? line : formatCommand(masked);
}

/** A job's or a launch's command, and those of its tools. */
interface Invocation {
  command: string[];
  tools?: string[][] | undefined;
  env?: Record<string, string> | undefined;
}

/** The variables of a job, as `env` would be given them. */
export const assignmentsOf = ({ env = {} }: Invocation) =>
  Object.entries(env).map(([name, value]) => `${name}=${value}`);

function maskVariable([name, value]: [string, string]): [string, string] {
  const [, masked = ''] = maskCommand(['env', `${name}=${value}`]);
  return [name, masked.slice(name.length + 1)];
}

export function maskSpec<Spec extends Invocation>(spec: Spec): Spec {
  return {
    ...spec,
    command: maskCommand(spec.command),
    ...(spec.tools && { tools: spec.tools.map(maskCommand) }),
    ...(spec.env && { env: Object.fromEntries(Object.entries(spec.env).map(maskVariable)) }),
  };
}
