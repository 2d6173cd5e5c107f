// Who presents, and what. Nothing is stored: a presenter repeats it all every few seconds, or is taken to have gone.
import { EventEmitter } from 'node:events';
import { type Identity, PRESENTER_LEASE_SECONDS, type PresentRequest, Refusal, type Stage } from '@scansion/protocol';

export class Presenting extends EventEmitter<{ changed: [] }> {
  #stage: Stage = { presentation: null };
  #lease: NodeJS.Timeout | undefined;

  get stage(): Stage {
    return this.#stage;
  }

  present({ id, presenter, path, caption, job, takeOver }: PresentRequest, { name }: Identity): Stage {
    const other = this.#stage.presentation;
    if (other && other.id !== id && !takeOver) {
      throw new Refusal('conflict', `${other.presenter} is presenting. Wait until they stop, or take over.`);
    }
    clearTimeout(this.#lease);
    this.#lease = setTimeout(() => this.end(id), PRESENTER_LEASE_SECONDS * 1000).unref();
    this.#set({ presentation: { id, presenter: presenter ?? name, path, caption: caption ?? null, job: job ?? null } });
    return this.#stage;
  }

  /** A presenter who has been replaced ends nothing. */
  end(id: string): void {
    if (this.#stage.presentation?.id === id) this.#set({ presentation: null });
  }

  #set(stage: Stage): void {
    if (JSON.stringify(stage) === JSON.stringify(this.#stage)) return;
    this.#stage = stage;
    this.emit('changed');
  }
}
