// What a stage of a shell pipeline sleeps on: one of its own two ends, or anything else, which is its work.
import {
  hasSchedstat,
  hasWchan,
  readChildren,
  readDescriptor,
  readPolled,
  readStat,
  readWchan,
} from '@scansion/procfs';
import { type Block, blockOf, isHidden, type Thread } from '../../monitor/threads.ts';
import type { WatchedProcess } from '../../monitor/watched-process.ts';

/**
 * In the order in which one thread's stands for the stage's. `eitherEnd` is where the kernel has one name for both
 * waits on a pipe, and `unknown` where it does not say, or is closed to us.
 */
const SIGHTS = ['stopped', 'output', 'input', 'eitherEnd', 'running', 'unknown', 'elsewhere'] as const;
type Sight = (typeof SIGHTS)[number];
/** Shares of the time that the stage was asleep. */
export type Sleep = Partial<Record<Sight, number>>;

/** A stage that has been seen only on its pipes for this many samples needs no looks between them. */
const PLAIN_SAMPLES = 10;
const ALWAYS_RUNNING_LOOKS = 8;
const MOST_POLLED = 32;
const MOST_CHILDREN = 4;

function sightOfPoll(pid: number, threadId: number, isEnd: (fd: number) => Sight | undefined): Sight {
  const polled = readPolled(pid, threadId);
  if (!polled) return 'unknown';
  const nearest = polled.sort((a, b) => a.fd - b.fd).slice(0, MOST_POLLED);
  const awaited = nearest.flatMap(({ fd, reads, writes, isEdgeTriggered }): Sight[] => {
    const end = isEnd(fd);
    if (!((end === 'input' && reads) || (end === 'output' && writes))) return [];
    return [isEdgeTriggered ? 'unknown' : end];
  });
  return SIGHTS.find((sight) => awaited.includes(sight)) ?? 'elsewhere';
}

export class StageWaits {
  /** The pipes that join it to its neighbours. */
  readonly #input: string | undefined;
  readonly #output: string | undefined;
  readonly #sights = new WeakMap<Block, Sight>();
  #seen: Sight[] = [];
  #sleep: Sleep | undefined;
  #plainSamples = 0;
  #runningLooks = 0;
  /** The member that started the others. */
  #topPid = 0;

  constructor({ input, output }: { input: string | undefined; output: string | undefined }) {
    this.#input = input;
    this.#output = output;
  }

  /** Whether one look a sample is too few to tell how its sleep is divided. */
  get isMixed(): boolean {
    return this.#plainSamples < PLAIN_SAMPLES;
  }

  /** Notes what it does at this moment. */
  look(members: WatchedProcess[]): void {
    this.#topPid = members[0]?.stat.pid ?? 0;
    const sights = members.flatMap((member) => member.threads.all.map((thread) => this.#sightOf(member, thread)));
    const sight = SIGHTS.find((each) => sights.includes(each));
    if (sight && sight !== 'running') this.#seen.push(sight);
    if (sight !== 'running') return;
    // Time that the kernel does not count seems asleep: what a hypervisor takes, and on some the wait for a core.
    if (!hasSchedstat()) this.#seen.push('elsewhere');
    else if (!this.#sleep && ++this.#runningLooks === ALWAYS_RUNNING_LOOKS) this.#sleep = { elsewhere: 1 };
  }

  /** From the looks since the last call, or the last that found it asleep. Undefined if none ever has. */
  take(): Sleep | undefined {
    const seen = this.#seen;
    this.#seen = [];
    if (seen.length === 0) return this.#sleep;
    const sleep: Sleep = {};
    for (const sight of seen) sleep[sight] = (sleep[sight] ?? 0) + 1 / seen.length;
    this.#plainSamples = sleep.elsewhere || sleep.unknown ? 0 : this.#plainSamples + 1;
    this.#sleep = sleep;
    return sleep;
  }

  #sightOf({ stat: { pid }, closed }: WatchedProcess, thread: Thread): Sight | undefined {
    const { block, id } = thread;
    // Most of a runtime's threads sleep through whole samples, and are not read again.
    if (!block || !thread.isAsleep || thread.blocked < 1 || thread.turnsPerSecond > 0)
      return this.#read(pid, id, closed);
    const sight = this.#sights.get(block) ?? this.#classify(pid, id, block);
    this.#sights.set(block, sight);
    return sight;
  }

  #read(pid: number, id: number, isClosed: boolean): Sight | undefined {
    const wchan = readWchan(pid, id);
    const state = wchan === '0' ? readStat(pid, id)?.state : 'S';
    if (state === undefined || state === 'Z') return undefined;
    // With no place to sleep in, where we would be shown one, it has only just lain down.
    const block = wchan === '0' && hasWchan() && !isClosed ? undefined : blockOf(pid, id, wchan, state);
    if (block?.cause !== 'child') return block ? this.#classify(pid, id, block) : 'running';
    // A shell's commands come and go between two sweeps, and may be what waits on the pipe.
    const children = readChildren(pid, id).slice(0, MOST_CHILDREN);
    const sights = children.map((child) => this.#read(child, child, false));
    return sights.find((sight) => sight === 'input' || sight === 'output') ?? 'elsewhere';
  }

  #classify(pid: number, id: number, block: Block): Sight {
    const { cause, wchan, wait } = block;
    if (cause === 'stopped') return cause;
    if (wait?.on === 'descriptor') {
      // The first stage's input and the last one's output lead outside. To wait for them is no work either.
      if (wait.direction === 'read' && wait.target === (this.#input ?? readDescriptor(this.#topPid, 0))) return 'input';
      if (wait.direction === 'write' && wait.target === (this.#output ?? readDescriptor(this.#topPid, 1)))
        return 'output';
      return 'elsewhere';
    }
    if (cause === 'pipeRead') return 'input';
    if (cause === 'pipeWrite') return 'output';
    if (wchan.startsWith('pipe_')) return 'eitherEnd';
    if (isHidden(block) || wchan === '0') return 'unknown';
    if (!/poll|select|hrtimeout/.test(wchan)) return 'elsewhere';
    return sightOfPoll(pid, id, (fd) => {
      const target = readDescriptor(id, fd);
      if (target === undefined) return undefined;
      return target === this.#input ? 'input' : target === this.#output ? 'output' : undefined;
    });
  }
}
