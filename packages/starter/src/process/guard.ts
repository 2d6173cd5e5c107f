// What must happen even if the starter is killed outright: no process stays stopped or held, no tool stays behind, the
// jobserver gets back its slots, and the server is told. A shell waits for the starter's end, and then carries out the
// last orders that it read.
import { writeFileSync } from 'node:fs';
import type { ProcessIdentity } from '@scansion/procfs';
import type { Family } from './family.ts';
import { startStandby } from './standby.ts';

/**
 * An order is SIGNAL:PID:START, the tokens to put back, or `tell`. As in `signalProcess`, the start time is checked:
 * it is the 20th field after the name.
 */
const SCRIPT = `
while read -r line; do orders=$line; done
for gate in "$1"/gate-*; do [ -p "$gate" ] && sleep 5 <>"$gate" & done
[ -f "$1/jobs.given" ] && mv "$1/jobs.given" "$1/jobs"
shift
for order in $orders; do (
  case $order in +*) printf %s "$order" >&3; exit ;; tell) exec "$@" 3>&- ;; esac
  target=\${order#*:}
  stat=$(cat "/proc/\${target%:*}/stat") && set -- \${stat##*) } &&
    [ "\${20}" = "\${target#*:}" ] && kill -s "\${order%%:*}" "\${target%:*}"
) done`;
/** What a command needs to find its server, and to trust it. */
const MESSENGER_VARIABLES = /^(SCANSION_(HOME|URL|TOKEN)|HOME|NODE_EXTRA_CA_CERTS|LD_LIBRARY_PATH)$/;

const orderFor = (signal: string, { pid, startTicks }: ProcessIdentity) => `${signal}:${pid}:${startTicks}`;

const messengerVariables = () =>
  Object.entries(process.env).flatMap(([name, value]) => (MESSENGER_VARIABLES.test(name) ? `${name}=${value}` : []));

export class Guard {
  /** The job's private one, with the gates of held processes. These two are set before it stands. */
  directory = '/nonexistent';
  jobserverFd: number | undefined;
  readonly #family: Family;
  readonly #orders = { CONT: [] as string[], TERM: [] as string[], brief: [] as string[], tokens: [] as string[] };
  #messenger: string[] = [];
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
    this.#orders[signal] = targets.map((target) => orderFor(signal, target));
    if (targets.length > 0 || this.#writeFd !== undefined) this.stand();
  }

  /** For work that stops a process and continues it again. */
  cover<Result>(target: ProcessIdentity, work: () => Result): Result {
    this.#orders.brief = [orderFor('CONT', target)];
    this.stand();
    try {
      return work();
    } finally {
      this.#orders.brief = [];
      this.stand();
    }
  }

  oweTokens(count: number): void {
    this.#orders.tokens = count > 0 ? ['+'.repeat(count)] : [];
    if (this.#writeFd !== undefined) this.stand();
  }

  /** The command that tells the server of the starter's death. Give it before the guard stands, and none at the end. */
  setMessenger(argv: string[]): void {
    this.#messenger = argv;
    if (this.#writeFd !== undefined) this.stand();
  }

  stand(): void {
    try {
      const fds = this.jobserverFd === undefined ? [] : [this.jobserverFd];
      const tells = this.#messenger.length > 0;
      this.#writeFd ??= startStandby(
        this.#family,
        SCRIPT,
        [this.directory, ...this.#messenger],
        fds,
        tells ? messengerVariables() : [],
      );
      writeFileSync(this.#writeFd, `${[...Object.values(this.#orders).flat(), tells ? 'tell' : ''].join(' ')}\n`);
    } catch {
      // With no shell, or a guard that was killed, all still works for as long as the starter lives.
    }
  }
}
