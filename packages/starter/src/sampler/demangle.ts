// A function's name as its author wrote it, without its parameters.
import { attempt } from '@scansion/procfs';
import { bind, readCString } from '../process/libc.ts';

/** From the C++ library that Node itself runs on. */
const cxaDemangle = bind('long __cxa_demangle(str, void *, void *, void *)');
const free = bind('void free(long)');

/** What compilers add to a function's copies and parts. */
const VARIANT = /\.(cold|constprop|isra|part|lto_priv|llvm|localalias|_omp_fn|omp_outlined)\b.*/s;
const RUST_ESCAPES: Record<string, string> = { LT: '<', GT: '>', RF: '&', BP: '*', LP: '(', RP: ')', C: ',', SP: '@' };

function fromItanium(symbol: string): string | undefined {
  const address = attempt(() => cxaDemangle(symbol, null, null, null));
  if (!address) return undefined;
  const name = readCString(address);
  free(address);
  return name;
}

function withoutParameters(name: string): string {
  let depth = 0;
  for (let at = /\)[\w &]*$/.exec(name)?.index ?? -1; at > 0; at--) {
    depth += name[at] === ')' ? 1 : name[at] === '(' ? -1 : 0;
    if (depth === 0) return name.slice(0, at);
  }
  return name;
}

/** Rust's first scheme is C++'s, with a hash at the end and escapes. */
const fromLegacyRust = (name: string) =>
  name
    .replace(/::h[\da-f]{16}$/, '')
    .replace(/(?<=^|::)_(?=\$)/g, '')
    .replace(
      /\$(u[\da-f]{2}|[A-Z]{1,2})\$/g,
      (_, code: string) => RUST_ESCAPES[code] ?? String.fromCharCode(Number.parseInt(code.slice(1), 16)),
    )
    .replaceAll('..', '::');

/** Of Rust's second scheme, only the names along the path. */
function fromRustV0(symbol: string): string {
  const names: string[] = [];
  const part = /[sB][\da-zA-Z]*?_|([1-9]\d*)_?/g;
  const depth = /^_RI?((?:N[a-zA-Z])+)C/.exec(symbol)?.[1]?.length;
  for (let found = part.exec(symbol); found; found = part.exec(symbol)) {
    if (!found[1]) continue;
    names.push(symbol.slice(part.lastIndex, part.lastIndex + Number(found[1])));
    part.lastIndex += Number(found[1]);
  }
  return names.slice(0, depth && depth / 2 + 1).join('::') || symbol;
}

export function demangle(linked: string): string {
  const symbol = linked.replace(VARIANT, '') || linked;
  if (/^_R[A-Z]/.test(symbol)) return fromRustV0(symbol);
  const name = symbol.startsWith('_Z') ? fromItanium(symbol) : undefined;
  if (name) return /::h[\da-f]{16}$/.test(name) ? fromLegacyRust(name) : withoutParameters(name);
  // gfortran's procedures of a module.
  return symbol.replace(/^__(\w+)_MOD_(\w+)$/, '$1::$2');
}
