// The stored format of spools and recordings: a header line, then a frame a line, each behind its checksum.
// docs/reference.md describes it for users.
import { crc32 } from 'node:zlib';
import { type JobIdentity, LIMITS, Refusal } from '@scansion/protocol';

const SIGNATURE = 'scansion-recording';
const VERSION = 1;
const SUM_LENGTH = 8;

export const NEWLINE = 0x0a;
/** With its checksum and its ending. */
export const LONGEST_LINE_BYTES = LIMITS.frameBytes + SUM_LENGTH + 3;

export interface Machine {
  host: string;
  /** The kernel's boot id. */
  boot?: string | undefined;
}

export interface Header {
  identity: JobIdentity;
  /** The server that a spool is meant for. Null for that of the home which holds it. */
  url: string | null;
  /** By the clock of the starter's host. */
  startedAt: number;
  /** Where a spool's starter runs. Slurm's name for that node, in `identity`, need not be its host name. */
  machine?: Machine;
}

const sumOf = (text: string, seed: number) => crc32(text, seed).toString(16).padStart(SUM_LENGTH, '0');

/** A frame's checksum takes in its starter, so that a line from another file never passes for one of this. */
export const seedOf = ({ identity }: Header) => crc32(`${identity.job}/${identity.starter}`);

export const seal = (text: string, seed: number) => `${sumOf(text, seed)} ${text}\n`;

/** Undefined if the line is not as it was written. */
export function unseal(line: string, seed: number): string | undefined {
  const text = line.slice(SUM_LENGTH + 1).trimEnd();
  return text && line.startsWith(`${sumOf(text, seed)} `) ? text : undefined;
}

export const formatHeader = (header: Header) => `${SIGNATURE} ${VERSION} ${seal(JSON.stringify(header), 0)}`;

const isHeaderLine = (line: string) => line.trimStart().startsWith(`${SIGNATURE} `);

export function parseHeader(line: string, path: string): Header {
  if (!isHeaderLine(line)) {
    const fix = 'Give a file that `scansion run --record` wrote, and unpack it first if it is compressed.';
    throw new Refusal('bad-input', `${path} does not begin as a Scansion recording does. ${fix}`);
  }
  const [, version, sealed = ''] = line.trim().match(/^\S+ (\d{1,9})(?: (.*))?$/s) ?? [];
  if (Number(version) > VERSION) {
    const cause = `${path} has format ${version}, and this release reads format ${VERSION}.`;
    throw new Refusal('conflict', `${cause} Upgrade Scansion to read it.`);
  }
  const header = parseJson<Header>(unseal(sealed, 0));
  if (header && typeof header.identity?.job === 'string' && Number.isFinite(header.startedAt)) return header;
  throw new Refusal('bad-input', `The first line of ${path}, which names the job, is cut or damaged.`);
}

export function parseJson<Shape>(text: string | undefined): Shape | undefined {
  try {
    return JSON.parse(text ?? '') ?? undefined;
  } catch {
    return undefined;
  }
}
