// A tree that the starter did not begin. Its orphans go to another process, so each member is remembered once seen.
import { type ProcessIdentity, readIfAlive, type Stat } from '@scansion/procfs';
import { Family, withDescendants } from '../process/family.ts';

export class AttachedFamily extends Family {
  readonly #target: ProcessIdentity;
  readonly #findServerPid: () => number | undefined;
  #serverPid: number | undefined;
  #seen: ProcessIdentity[];

  constructor(target: ProcessIdentity, findServerPid: () => number | undefined) {
    super();
    this.#target = target;
    this.#findServerPid = findServerPid;
    this.#seen = [target];
  }

  /** When the target is the user's own shell, the starter and the server may be among its descendants. */
  override isOutsider(pid: number): boolean {
    return pid !== this.#target.pid && (pid === process.pid || pid === this.#serverPid);
  }

  /** The monitor itself remembers the orphans that it has seen. */
  override roots(): number[] {
    this.#serverPid = this.#findServerPid();
    return readIfAlive(this.#target) ? [this.#target.pid] : [];
  }

  override follow(members: readonly { stat: Stat }[]): void {
    this.#seen = members.map(({ stat }) => stat);
  }

  override members(): Stat[] {
    this.#serverPid = this.#findServerPid();
    const alive = this.#seen.flatMap((identity) => readIfAlive(identity) ?? []);
    const members = withDescendants(alive, (pid) => this.isOutsider(pid));
    this.#seen = members;
    return members;
  }
}
