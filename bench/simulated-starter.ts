// A starter that speaks the real protocol, and sends a recording's seconds over and over.
import { setTimeout as delay } from 'node:timers/promises';
import { type Receipt, STARTERS_NAMESPACE, shiftSpan, unwrap } from '@scansion/protocol';
import { io, type Socket } from 'socket.io-client';
import type { Recording } from './recording.ts';
import type { Rig } from './rig.ts';

type Address = Pick<Rig, 'url' | 'token'>;

export async function dial({ url, token }: Address, namespace: string): Promise<Socket> {
  const socket = io(url + namespace, {
    auth: { token },
    transports: ['websocket'],
    forceNew: true,
    reconnection: false,
  });
  await new Promise<void>((resolve, reject) => socket.once('connect', resolve).once('connect_error', reject));
  return socket;
}

/** The frame of one second. Its samples are turned into text only once, since a thousand starters send them. */
function linesOf({ frames, status: firstStatus }: Recording): (seq: number) => string {
  const texts = frames.map(({ samples }) => JSON.stringify(samples));
  return (seq) => {
    const { atSeconds = 0, status, spans } = frames[seq % frames.length] ?? {};
    const rest = {
      seq,
      atSeconds: seq,
      status: seq === 1 ? firstStatus : status,
      spans: seq > 1 ? spans?.map((span) => shiftSpan(span, seq - atSeconds)) : undefined,
    };
    return `{"samples":${texts[seq % frames.length]},${JSON.stringify(rest).slice(1)}`;
  };
}

export class SimulatedStarter {
  readonly job: string;
  /** When each frame was sent, by its number. */
  readonly sentAtMs: number[] = [0];
  /** How many commands the server has sent it. */
  commands = 0;
  /** The server has asked it to send nothing before this. */
  restUntilMs = 0;
  #socket: Socket | undefined;
  readonly #lineOf: (seq: number) => string;

  private constructor(job: string, lineOf: (seq: number) => string) {
    this.job = job;
    this.#lineOf = lineOf;
  }

  static async join(rig: Address, recording: Recording, job: string, lineOf = linesOf(recording)) {
    const starter = new SimulatedStarter(job, lineOf);
    await starter.rejoin(rig, recording);
    return starter;
  }

  async rejoin(rig: Address, { hello }: Recording): Promise<void> {
    this.#socket = (await dial(rig, STARTERS_NAMESPACE)).on('command', (_command, answer) => {
      this.commands++;
      answer({ ok: true });
    });
    unwrap(await this.#socket.emitWithAck('hello', { ...hello, job: this.job, name: this.job, nowSeconds: this.sent }));
  }

  get sent(): number {
    return this.sentAtMs.length - 1;
  }

  /** Resolves when the server has them on disk. */
  async send(seconds: number): Promise<void> {
    const lines = Array.from({ length: seconds }, () => this.#lineOf(this.sentAtMs.push(performance.now()) - 1));
    await this.#deliver(lines);
  }

  async end(): Promise<void> {
    const last = { seq: this.sent + 1, atSeconds: this.sent, end: { exitCode: 0, cancelled: false } };
    await this.#deliver([JSON.stringify(last)]);
    this.close();
  }

  close(): void {
    this.#socket?.close();
  }

  async #deliver(lines: string[]): Promise<void> {
    const reply = await this.#socket?.emitWithAck('frames', { nowSeconds: this.sent, lines });
    const {
      refused: [refusal],
      restMs = 0,
    } = unwrap<Receipt>(reply);
    this.restUntilMs = performance.now() + restMs;
    if (refusal) throw new Error(refusal);
  }
}

export async function joinMany(rig: Address, recording: Recording, count: number, prefix = 'job') {
  const [starters, lineOf]: [SimulatedStarter[], ReturnType<typeof linesOf>] = [[], linesOf(recording)];
  while (starters.length < count) {
    const names = Array.from({ length: Math.min(50, count - starters.length) }, (_, at) => starters.length + at);
    const join = (index: number) => SimulatedStarter.join(rig, recording, `${prefix}-${index}`, lineOf);
    starters.push(...(await Promise.all(names.map(join))));
  }
  return starters;
}

/**
 * Each starter has its own moment of the second and one batch under way at most, and rests if asked, as a real one does. Answers with the
 * seconds from each frame's moment to its acknowledgement.
 */
export async function playLive(starters: SimulatedStarter[], seconds: number): Promise<number[]> {
  const [startMs, waits]: [number, number[]] = [performance.now(), []];
  const play = async (starter: SimulatedStarter, index: number) => {
    const dueMs = (second: number) => startMs + 1000 * (second + index / starters.length);
    for (let next = 0; next < seconds; ) {
      let due = next;
      while (due < seconds - 1 && dueMs(due) < starter.restUntilMs) due++;
      await delay(Math.max(0, Math.ceil(dueMs(due) - performance.now()) + 1));
      const count = Math.min(seconds - next, 1 + Math.max(0, Math.floor((performance.now() - dueMs(next)) / 1000)));
      const sending = starter.send(count);
      for (let at = 0; at < count; at++) starter.sentAtMs[starter.sent - count + 1 + at] = dueMs(next + at);
      await sending;
      for (const last = next + count; next < last; next++) waits.push((performance.now() - dueMs(next)) / 1000);
    }
  };
  await Promise.all(starters.map(play));
  return waits;
}
