// The knob that every job has. It moves all the job's threads, and later ones inherit their CPUs.
import { readThreadIds, type Stat } from '@scansion/procfs';
import { AFFINITY_KNOB, formatCpuList, type Knob, parseCpuList } from '@scansion/protocol';
import { cpusOfMask, maskOf, readAllowedCpus, readCpus, readMask } from '../process/cpu-mask.ts';
import { setAffinity } from '../process/libc.ts';
import type { Pin, Watchdog } from '../process/watchdog.ts';

/** Tasks that pin themselves come and go, and each new value of a knob restarts what the rules have seen. */
const LOOKS_TO_SETTLE = 3;
/** A thread may start between the listing and the move. */
const MOST_ROUNDS = 5;

/** A value of the knob, with each thread's own mask then, so that going back keeps a job's own pinning. */
interface Placement {
  value: string;
  masks: Map<string, Buffer>;
}

const keyOf = ({ pid, startTicks }: Stat, threadId: number) => `${pid}:${startTicks}:${threadId}`;
const threadsOf = (members: Stat[]) =>
  members.flatMap((target) => readThreadIds(target.pid).map((threadId) => ({ target, threadId })));

export class AffinityKnob {
  readonly #members: () => Stat[];
  readonly #watchdog: Watchdog;
  #allowed: string | undefined;
  #value = '';
  #requested = '';
  #seen = { list: '', looks: 0 };
  #before: Placement | undefined;
  /** Only during a trial. */
  #fallback: Placement | undefined;

  constructor(members: () => Stat[], watchdog: Watchdog) {
    this.#members = members;
    this.#watchdog = watchdog;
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
    if (this.#fallback) this.#tellWatchdog();
  }

  /** Comes before the request that is to be tried. */
  setFallback(list: string | undefined): void {
    if (list === this.#fallback?.value) return;
    const masks = new Map<string, Buffer>();
    for (const { target, threadId } of threadsOf(list ? this.#members() : [])) {
      const mask = readMask(threadId);
      if (mask) masks.set(keyOf(target, threadId), mask);
    }
    this.#fallback = list ? { value: list, masks } : undefined;
    this.#tellWatchdog();
  }

  /** The watchdog moves whole trees, which takes in what starts later, and then the threads that had CPUs of their own. */
  #tellWatchdog(): void {
    const { value = '', masks } = this.#fallback ?? {};
    const members = masks ? this.#members() : [];
    const pids = new Set(members.map(({ pid }) => pid));
    const pins: Pin[] = members
      .filter(({ parentPid }) => !pids.has(parentPid))
      .map((target) => ({ target, cpus: value }));
    for (const { target, threadId } of threadsOf(members)) {
      const mask = masks?.get(keyOf(target, threadId));
      const cpus = mask ? formatCpuList(cpusOfMask(mask)) : value;
      if (cpus !== value) pins.push({ target, threadId, cpus });
    }
    this.#watchdog.owePins(pins);
  }

  request(list: string): void {
    const mask = maskOf(parseCpuList(list) ?? []);
    const restored = [this.#fallback, this.#before].find((placement) => placement?.value === list)?.masks;
    const masks = new Map<string, Buffer>();
    let refused = false;
    for (let round = 0, moved = -1; round < MOST_ROUNDS && masks.size > moved; round++) {
      moved = masks.size;
      for (const { target, threadId } of threadsOf(this.#members())) {
        const key = keyOf(target, threadId);
        const old = masks.has(key) ? undefined : readMask(threadId);
        if (!old) continue;
        masks.set(key, old);
        if (!setAffinity(threadId, restored?.get(key) ?? mask)) refused ||= readMask(threadId) !== undefined;
      }
    }
    this.#before = { value: this.#value, masks };
    this.#requested = list;
    this.#value = refused ? formatCpuList(readCpus(this.#members().map(({ pid }) => pid))) || list : list;
    this.#seen.looks = 0;
  }
}
