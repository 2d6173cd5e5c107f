// The central attribute space: one context for each job whose tools ask for it. It is kept in memory while the job
// runs or a starter is joined to it.
import { type CentralPut, type Identity, Refusal, TASK_PREFIX } from '@scansion/protocol';
import { type AttributeListener, Context } from '@scansion/tdp';
import { starterRoleOf } from './launcher-hooks.ts';
import type { Ledger } from './ledger.ts';
import type { Snapshot } from './snapshot.ts';

interface Space {
  context: Context;
  /** A tool may join before any starter has reported the job. Until then it is its first member's. */
  owner: string;
  /** Asked once, when the job is reported: whether that member had any right to it. */
  isOwnersJob: ((job: Snapshot) => boolean) | undefined;
  members: number;
}

export interface Membership {
  put(put: CentralPut): void;
  leave(): void;
}

export class CentralSpace {
  readonly #ledger: Ledger;
  readonly #spaces = new Map<string, Space>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
    ledger.on('changed', ({ id, ended }) => {
      const space = this.#spaces.get(id);
      if (space) this.#update(id, space, ended);
    });
  }

  /** `hear` is told every attribute, as JSON, and then every put. `starter` shows that a submitted job was sent here. */
  join(job: string, starter: string | undefined, holder: Identity, hear: AttributeListener): Membership {
    const isOwnersJob = ({ head, pool }: Snapshot) => {
      const isPlaced = starter !== undefined && pool?.placement?.starter === starter;
      const wasSent = isPlaced && holder.role === starterRoleOf(pool);
      return holder.role === 'operator' || wasSent || holder.name === head.owner;
    };
    const space = this.#spaces.get(job) ?? { context: new Context(), owner: holder.name, isOwnersJob, members: 0 };
    const isOwner = () => {
      const snapshot = this.#ledger.active(job);
      return snapshot ? isOwnersJob(snapshot) : holder.role === 'operator' || holder.name === space.owner;
    };
    const demandOwner = () => {
      if (!isOwner()) throw new Refusal('forbidden', `Job ${job} was reported with another token. Use that one.`);
    };
    demandOwner();
    space.members++;
    this.#spaces.set(job, space);
    this.#update(job, space);
    const unsubscribe = space.context.subscribe('*', (name, text) => isOwner() && hear(name, text));
    return {
      put({ name, text, ifAbsent }) {
        demandOwner();
        if (ifAbsent && space.context.peek(name) !== undefined) return;
        space.context.put(name, text, Buffer.byteLength(name + text));
      },
      leave: () => {
        unsubscribe();
        space.members--;
        this.#update(job, space);
      },
    };
  }

  #update(job: string, space: Space, ended?: Snapshot): void {
    const active = this.#ledger.active(job);
    if (space.members === 0 && !active) this.#spaces.delete(job);
    const snapshot = active ?? ended;
    if (!snapshot) return;
    // The id of a job in an allocation can be foreseen, and what a stranger put under it beforehand is dropped.
    if (space.isOwnersJob?.(snapshot) === false) [space.context, space.owner] = [new Context(), snapshot.head.owner];
    space.isOwnersJob = undefined;
    const { context } = space;
    for (const { index, ...task } of snapshot.job.tasks ?? []) {
      const [name, text] = [TASK_PREFIX + index, JSON.stringify(task)];
      if (context.peek(name) !== text) context.put(name, text);
    }
  }
}
