// The knob that every job has. It moves all the job's threads, and later ones inherit their CPUs.
import { readThreadIds, type Stat } from '@scansion/procfs';
import { AFFINITY_KNOB, formatCpuList, type Knob, type KnobValue, parseCpuList } from '@scansion/protocol';
import type { HostMeter } from '../../monitor/host.ts';
import type { Sweep } from '../../monitor/meter.ts';
import { cpusOfMask, maskOf, readAllowedCpus, readCpus, readMask } from '../../process/cpu-mask.ts';
import { setAffinity } from '../../process/libc.ts';
import { orderFor, type Watchdog } from '../../process/watchdog.ts';
import type { Driver, DriverJob, DriverKind } from '../driver.ts';

/** Tasks that pin themselves come and go, and each new value of a knob restarts what the rules have seen. */
const LOOKS_TO_SETTLE = 3;
/** A thread may start between the listing and the move. */
const MOST_ROUNDS = 5;

const WATCHDOG_VERBS = `pin_tree() {
  for thread in "/proc/$1/task/"*; do
    taskset -pc "$2" "\${thread##*/}"
    for child in $(cat "$thread/children"); do (pin_tree "$child" "$2"); done
  done
}
pin() { is "$1" "$2" && pin_tree "$1" "$3"; }
pin_thread() { is "$1" "$2" && [ -d "/proc/$1/task/$3" ] && taskset -pc "$4" "$3"; }`;

/** A value of the knob, with each thread's own mask then, so that going back keeps a job's own pinning. */
interface Placement {
  value: string;
  masks: Map<string, Buffer>;
}

const keyOf = ({ pid, startTicks }: Stat, threadId: number) => `${pid}:${startTicks}:${threadId}`;
const threadsOf = (members: Stat[]) =>
  members.flatMap((target) => readThreadIds(target.pid).map((threadId) => ({ target, threadId })));

export const affinity: DriverKind = (job) => new AffinityDriver(job);

class AffinityDriver implements Driver {
  readonly #members: () => Stat[];
  readonly #watchdog: Watchdog;
  #host: HostMeter | undefined;
  #allowed: string | undefined;
  #value = '';
  #requested = '';
  #seen = { list: '', looks: 0 };
  #before: Placement | undefined;
  /** Only during a trial. */
  #fallback: Placement | undefined;

  constructor({ family, watchdog }: DriverJob) {
    this.#members = () => family.members();
    this.#watchdog = watchdog;
    watchdog.addVerbs(WATCHDOG_VERBS);
  }

  get knobs(): Knob[] {
    if (!this.#value) return [];
    this.#allowed ??= formatCpuList(readAllowedCpus()) || this.#value;
    const [value, requested, allowed] = [this.#value, this.#requested, this.#allowed];
    return [{ name: AFFINITY_KNOB, value, requested, min: null, max: null, allowed, available: true }];
  }

  look({ host }: Sweep): void {
    this.#host = host;
    const list = formatCpuList(host.allowedCpus);
    this.#seen = { list, looks: list === this.#seen.list ? this.#seen.looks + 1 : 1 };
    const isSettled = !this.#value || this.#seen.looks >= LOOKS_TO_SETTLE;
    if (list && isSettled && list !== this.#value) this.#value = this.#requested = list;
    if (this.#fallback) this.#tellWatchdog();
  }

  setFallbacks(fallbacks: Readonly<Record<string, KnobValue>>): void {
    const list = fallbacks[AFFINITY_KNOB]?.toString();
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
    const pins = members
      .filter(({ parentPid }) => !pids.has(parentPid))
      .map((target) => orderFor('pin', target, value));
    for (const { target, threadId } of threadsOf(members)) {
      const mask = masks?.get(keyOf(target, threadId));
      const cpus = mask ? formatCpuList(cpusOfMask(mask)) : value;
      if (cpus !== value) pins.push(orderFor('pin_thread', target, threadId, cpus));
    }
    this.#watchdog.owe('pins', pins);
  }

  set(_knob: string, value: KnobValue): void {
    const list = String(value);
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
    this.#host?.forgetCpus();
  }
}
