// What must happen even if the starter is killed outright: no process stays stopped or held, and no tool stays behind.
// A shell waits for the end of a pipe that only the starter holds, and then carries out the last orders that it read.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { ProcessIdentity } from '@scansion/procfs';
import type { Family } from './family.ts';
import { openPipe } from './libc.ts';

/** An order is SIGNAL:PID:START. As in `signalProcess`, the start time is checked: it is the 20th field after the name. */
const SCRIPT = `
while read -r line; do orders=$line; done
for gate in "$1"/gate-*; do [ -p "$gate" ] && sleep 5 <>"$gate" & done
for order in $orders; do
  target=\${order#*:}
  stat=$(cat "/proc/\${target%:*}/stat") && set -- \${stat##*) } &&
    [ "\${20}" = "\${target#*:}" ] && kill -s "\${order%%:*}" "\${target%:*}"
done`;

export class Guard {
  /** Where the gates of held processes are. */
  directory = '/nonexistent';
  readonly #family: Family;
  readonly #orders = { CONT: [] as string[], TERM: [] as string[] };
  #writeFd: number | undefined;

  constructor(family: Family) {
    this.#family = family;
  }

  /** A held process has copies of the starter's descriptors, and must close these, or the pipe would not end. */
  get descriptors(): number[] {
    return this.#writeFd === undefined ? [] : [this.#writeFd];
  }

  /** Replaces the list of those that are to get this signal. */
  order(signal: 'CONT' | 'TERM', targets: ProcessIdentity[]): void {
    this.#orders[signal] = targets.map(({ pid, startTicks }) => `${signal}:${pid}:${startTicks}`);
    if (targets.length > 0 || this.#writeFd !== undefined) this.stand();
  }

  /** Most jobs are never paused, and never pay for a guard. */
  stand(): void {
    try {
      this.#writeFd ??= this.#start();
      writeFileSync(this.#writeFd, `${Object.values(this.#orders).flat().join(' ')}\n`);
    } catch {
      // With no shell, or a guard that was killed, all still works for as long as the starter lives.
    }
  }

  #start(): number {
    const { readFd, writeFd } = openPipe();
    const nowhere = openSync('/dev/null', 'w');
    try {
      this.#family.startHelper({
        path: Buffer.from('/bin/sh'),
        argv: ['sh', '-c', SCRIPT, 'scansion-guard', this.directory].map((word) => Buffer.from(word)),
        environment: [Buffer.from(`PATH=/usr/bin:/bin:${process.env.PATH}`)],
        descriptors: new Map([readFd, nowhere, nowhere].entries()),
        ownSession: true,
      });
      return writeFd;
    } catch (error) {
      closeSync(writeFd);
      throw error;
    } finally {
      closeSync(readFd);
      closeSync(nowhere);
    }
  }
}
