// The knob that every job has. It moves all the job's threads, and later ones inherit their CPUs.
import { readThreadIds, type Stat } from '@scansion/procfs';
import { AFFINITY_KNOB, formatCpuList, type Knob, parseCpuList } from '@scansion/protocol';
import { maskOf, readAllowedCpus, readCpus, readMask } from '../process/cpu-mask.ts';
import { setAffinity } from '../process/libc.ts';

/** Tasks that pin themselves come and go, and each new value of a knob restarts what the rules have seen. */
const LOOKS_TO_SETTLE = 3;
/** A thread may start between the listing and the move. */
const MOST_ROUNDS = 5;

export class AffinityKnob {
  readonly #members: () => Stat[];
  #allowed: string | undefined;
  #value = '';
  #requested = '';
  #seen = { list: '', looks: 0 };
  /** Each thread's own mask before the last change, so that going back keeps a job's own pinning. */
  #before = { value: '', masks: new Map<string, Buffer>() };

  constructor(members: () => Stat[]) {
    this.#members = members;
  }

  get knob(): Knob | undefined {
    if (!this.#value) return undefined;
    this.#allowed ??= formatCpuList(readAllowedCpus()) || this.#value;
    const [value, requested, allowed] = [this.#value, this.#requested, this.#allowed];
    return { name: AFFINITY_KNOB, value, requested, min: null, max: null, allowed, available: true };
  }

  /** Takes the CPUs that the job's working threads may use now. */
  look(cpus: readonly number[]): void {
    const list = formatCpuList(cpus);
    this.#seen = { list, looks: list === this.#seen.list ? this.#seen.looks + 1 : 1 };
    const isSettled = !this.#value || this.#seen.looks >= LOOKS_TO_SETTLE;
    if (list && isSettled && list !== this.#value) this.#value = this.#requested = list;
  }

  request(list: string): void {
    const mask = maskOf(parseCpuList(list) ?? []);
    const restored = list === this.#before.value ? this.#before.masks : undefined;
    const masks = new Map<string, Buffer>();
    let refused = false;
    for (let round = 0, moved = -1; round < MOST_ROUNDS && masks.size > moved; round++) {
      moved = masks.size;
      for (const { pid, startTicks } of this.#members()) {
        for (const threadId of readThreadIds(pid)) {
          const key = `${pid}:${startTicks}:${threadId}`;
          const old = masks.has(key) ? undefined : readMask(threadId);
          if (!old) continue;
          masks.set(key, old);
          if (!setAffinity(threadId, restored?.get(key) ?? mask)) refused ||= readMask(threadId) !== undefined;
        }
      }
    }
    this.#before = { value: this.#value, masks };
    this.#requested = list;
    this.#value = refused ? formatCpuList(readCpus(this.#members().map(({ pid }) => pid))) || list : list;
    this.#seen.looks = 0;
  }
}
