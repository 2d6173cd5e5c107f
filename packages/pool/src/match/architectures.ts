// Linux, Node and Debian each have a name for an architecture, and a job may use any of them.

export const ARCH = 'host.arch';

/** Linux's name comes first. */
const NAMES = [
  ['x86_64', 'x64', 'amd64'],
  ['aarch64', 'arm64'],
  ['ppc64le', 'ppc64', 'ppc64el'],
];

export const namesOfArch = (name: string) => NAMES.find((names) => names.includes(name));

/** Gives a host's architecture by the name that this expression has for it. */
export function archSpellerFor(source: string): (arch: string) => string {
  const isQuoted = (name: string) => source.includes(`"${name}"`) || source.includes(`'${name}'`);
  const spellings = new Map(NAMES.flatMap((names) => names.map((name) => [name, names.find(isQuoted)])));
  return (arch) => spellings.get(arch) ?? arch;
}
