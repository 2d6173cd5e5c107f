// GNU xargs runs one more task at a time after SIGUSR1, and one fewer after SIGUSR2. Either signal kills any other
// xargs, and makes GNU's drop the rest of its input if it lands in a read from a pipe.
import { readFileSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, resolve } from 'node:path';
import {
  attempt,
  type ProcessIdentity,
  readExecutable,
  readIfAlive,
  readSignals,
  readStat,
  readSystemCall,
  signalProcess,
} from '@scansion/procfs';
import { WAIT4 } from '../../process/system-calls.ts';
import { orderFor, type Watchdog } from '../../process/watchdog.ts';

const { SIGUSR1, SIGUSR2 } = constants.signals;
const LARGEST_XARGS_BYTES = 4 * 1024 * 1024;
const STOP_WAIT_MS = 5;
/** These wait only for a child's end. Others, such as su and nsenter, stop themselves when their child stops. */
const PATIENT_PARENTS = /^((ba|da|a|k|z)?sh|g?make|time(out)?|flock|find|xargs|node|perl|ruby|python[\d.]*)$/;

function isFromFindutils(pid: number): boolean {
  const path = `/proc/${pid}/exe`;
  const holdsName = () => statSync(path).size <= LARGEST_XARGS_BYTES && readFileSync(path).includes('GNU findutils');
  return attempt(holdsName) === true;
}

function canStopUnnoticed(xargs: ProcessIdentity): boolean {
  const stat = readIfAlive(xargs);
  if (stat?.parentPid === process.pid) return true;
  const parent = stat && readStat(stat.parentPid);
  // A shell with job control gives its children another group, and would take a stop for Ctrl-Z.
  if (!parent || parent.groupId !== stat?.groupId) return false;
  // A script goes by its own name, so its interpreter is found from the running file.
  return PATIENT_PARENTS.test(basename(readExecutable(parent.pid) ?? ''));
}

export class XargsSignals {
  readonly #xargs: ProcessIdentity;
  readonly #watchdog: Watchdog;
  readonly isGnu: boolean;
  readonly #readsFile: boolean;

  constructor(xargs: ProcessIdentity, inputFile: string | undefined, watchdog: Watchdog) {
    this.#xargs = xargs;
    this.#watchdog = watchdog;
    this.isGnu = isFromFindutils(xargs.pid);
    const input = resolve(`/proc/${xargs.pid}`, inputFile === undefined ? 'fd/0' : 'cwd', inputFile ?? '');
    // A name such as /dev/stdin would mean our own descriptor here, not its.
    this.#readsFile = !/^\/(dev|proc)\//.test(inputFile ?? '') && attempt(() => statSync(input).isFile()) === true;
  }

  /** Whether it can be tuned now. A new xargs takes a moment to install its handlers. */
  get obeys(): boolean {
    const signals = this.isGnu ? readSignals(this.#xargs.pid) : undefined;
    if (!signals?.caught(SIGUSR1) || !signals.caught(SIGUSR2)) return false;
    if (this.#readsFile) return true;
    return WAIT4 !== undefined && readSystemCall(this.#xargs.pid) !== undefined && canStopUnnoticed(this.#xargs);
  }

  /** Moves the limit by one, if that is safe at this moment. Says whether it did. */
  step(direction: 1 | -1): boolean {
    const stat = readIfAlive(this.#xargs);
    const signals = readSignals(this.#xargs.pid);
    // Signals that are pending together merge into one.
    if (!stat || stat.state === 'T' || signals?.pending(SIGUSR1) || signals?.pending(SIGUSR2) || !this.obeys)
      return false;
    const send = () => signalProcess(this.#xargs, direction > 0 ? 'SIGUSR1' : 'SIGUSR2');
    if (this.#readsFile) return send();
    if (!this.#waitsForTask()) return false;
    return this.#watchdog.cover(this.#xargs, () => this.#whileStopped(() => this.#waitsForTask() && send()));
  }

  /** The steps that the watchdog is to take if the starter dies. */
  owe(steps: number): void {
    const words = [steps > 0 ? 'USR1' : 'USR2', Math.abs(steps), this.#readsFile ? 'file' : 'pipe'];
    this.#watchdog.owe('steps', steps === 0 ? [] : [orderFor('turn', this.#xargs, ...words)]);
  }

  #waitsForTask(): boolean {
    return readSystemCall(this.#xargs.pid) === WAIT4;
  }

  /** Holds it still, so that it cannot move on to a read between our look and our signal. */
  #whileStopped(act: () => boolean): boolean {
    if (!signalProcess(this.#xargs, 'SIGSTOP')) return false;
    try {
      const nap = new Int32Array(new SharedArrayBuffer(4));
      const giveUpAt = performance.now() + STOP_WAIT_MS;
      while (performance.now() < giveUpAt) {
        Atomics.wait(nap, 0, 0, 0.2);
        if (readIfAlive(this.#xargs)?.state === 'T') return act();
      }
      return false;
    } finally {
      signalProcess(this.#xargs, 'SIGCONT');
    }
  }
}
