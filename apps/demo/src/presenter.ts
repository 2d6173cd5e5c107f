// The demo as a presenter. It never takes over: while a person presents, its captions are only in the terminal.
import { randomUUID } from 'node:crypto';
import { print } from '@scansion/client/terminal';
import { LIMITS, PRESENTER_LEASE_SECONDS, type PresentRequest, Refusal } from '@scansion/protocol';
import type { Slide } from './environment.ts';
import { ask } from './names.ts';

const RENEW_MS = (PRESENTER_LEASE_SECONDS * 1000) / 4;
/** Long enough for a server to be restarted. */
const MOST_AWAY_MS = 20_000;

export class Presenter {
  readonly #id = randomUUID();
  readonly #timer = setInterval(() => this.#send(), RENEW_MS);
  readonly #onServerGone: () => void;
  #slide: Slide | undefined;
  #requests: Promise<unknown> = Promise.resolve();
  #isDue = false;
  #heardAtMs = performance.now();

  constructor(onServerGone: () => void) {
    this.#onServerGone = onServerGone;
  }

  show(slide: Slide): void {
    const { title, text, step, countdown } = slide;
    if (title !== this.#slide?.title) print('', step ? `${step.number}/${step.count}  ${title}` : `${title}`);
    // A countdown's words are printed once, though their figures move.
    if (!(countdown && this.#slide?.countdown)) {
      print(`     ${text}${countdown ? ` ${countdown.label} in ${countdown.seconds} s.` : ''}`);
    }
    this.#slide = slide;
    this.#send();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#slide = undefined;
    await this.#requests;
    await ask('DELETE', ['presentation'], { id: this.#id }).catch(() => {});
  }

  #send(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#requests = this.#requests.then(async () => {
      this.#isDue = false;
      if (!this.#slide) return;
      const { path, job, text, ...rest } = this.#slide;
      const caption = { ...rest, text: text.slice(0, LIMITS.textLength) };
      const request: PresentRequest = { id: this.#id, presenter: 'The demo', path, job, caption };
      const error = await ask('PUT', ['presentation'], request).catch((refusal) => refusal);
      if (!(error instanceof Refusal) || error.code === 'conflict') this.#heardAtMs = performance.now();
      else if (performance.now() - this.#heardAtMs > MOST_AWAY_MS) this.#onServerGone();
    });
  }
}
