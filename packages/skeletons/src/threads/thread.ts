import { Worker } from 'node:worker_threads';
import type { Done, Failed, Outcome, Runner } from '../engine/runner.ts';
import { addNotes } from '../report/samples.ts';
import type { ThreadedTask } from '../task.ts';
import { findUncloneable, type Notes, transferList } from './realm.js';

type Reply = (Done & { notes: Notes }) | (Failed & { fields: object });

/** One worker thread. Every chunk that it is given comes to an outcome, whatever becomes of the thread. */
export class Thread implements Runner {
  readonly #worker: Worker;
  readonly #position = new Int32Array(new SharedArrayBuffer(4));
  #settle: ((outcome: Outcome) => void) | undefined;
  #death: Error | undefined;
  #task: ThreadedTask<never, unknown>;
  /** The tasks whose modules it has loaded. */
  readonly #warm = new Set<ThreadedTask<never, unknown>>();

  constructor(task: ThreadedTask<never, unknown>) {
    this.#task = task;
    const workerData = { position: this.#position };
    this.#worker = new Worker(new URL('./worker.js', import.meta.url), { workerData })
      .on('message', (reply: Reply) => this.#receive(reply))
      .on('messageerror', (cause) => this.#finish({ failedAt: 0, cause }))
      .on('error', (cause) => this.#die(new Error(`Its thread died. ${cause?.message ?? cause}`, { cause })))
      .on('exit', (code) => this.#die(new Error(`Its thread exited with code ${code} before the task ended.`)));
    this.assign(task);
  }

  /** Later chunks are for this task. */
  assign(task: ThreadedTask<never, unknown>): this {
    this.#task = task;
    this.#worker.postMessage({ moduleUrl: task.moduleUrl, exportName: task.exportName });
    return this;
  }

  run(items: unknown[]): Promise<Outcome> {
    return new Promise((resolve) => {
      if (this.#death) return resolve({ failedAt: 0, cause: this.#death });
      this.#settle = resolve;
      this.#position[0] = 0;
      this.#worker.ref();
      try {
        this.#worker.postMessage(items, transferList(items));
      } catch (cause) {
        const reason = `It cannot be sent to a thread. ${cause instanceof Error ? cause.message : cause}`;
        this.#finish({ failedAt: findUncloneable(items), cause: new Error(reason, { cause }) });
      }
    });
  }

  close(): void {
    if (this.#settle) return void this.#worker.terminate();
    // A thread that leaves by itself first delivers what its tasks printed.
    this.#worker.ref();
    this.#worker.postMessage(null);
  }

  #receive(reply: Reply): void {
    if ('failedAt' in reply) {
      if (reply.cause instanceof Error) Object.assign(reply.cause, reply.fields);
    } else {
      addNotes(reply.notes);
      reply.cold = !this.#warm.has(this.#task);
      this.#warm.add(this.#task);
    }
    this.#finish(reply);
  }

  #die(cause: Error): void {
    this.#death ??= cause;
    this.#finish({ failedAt: this.#position[0] ?? 0, cause: this.#death });
  }

  #finish(outcome: Outcome): void {
    if (!this.#settle) return;
    // An idle thread must not hold open a program that has dropped its results.
    this.#worker.unref();
    this.#settle(outcome);
    this.#settle = undefined;
  }
}
