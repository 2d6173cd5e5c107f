// A client that plays a starter.
import { type Command, type Frame, type Hello, type Reply, unwrap } from '@scansion/protocol';
import type { Socket } from 'socket.io-client';

export class TestStarter {
  readonly socket: Socket;
  readonly commands: Command[] = [];
  /** How it answers a command. Null for not at all. */
  reply: Reply | null = { ok: true };
  lastSeq = 0;
  nowSeconds = 0;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.on('command', (command: Command, answer: (reply: Reply) => void) => {
      this.commands.push(command);
      if (this.reply) answer(this.reply);
    });
  }

  async hello(changes: Partial<Hello>): Promise<void> {
    const job = { job: 'j1', starter: 's1', name: 'squeeze', command: ['xargs', 'xz'], labels: {}, directory: '/data' };
    const hello = { ...job, user: 'ada', host: 'box', capturesOutput: true, protocol: 1, nowSeconds: 0, live: true };
    this.lastSeq = unwrap<{ lastSeq: number }>(
      await this.socket.emitWithAck('hello', { ...hello, ...changes }),
    ).lastSeq;
  }

  async sendLines(lines: string[]): Promise<{ lastSeq: number; refused: string[] }> {
    const batch = { nowSeconds: this.nowSeconds, lines };
    const reply = unwrap<{ lastSeq: number; refused: string[] }>(await this.socket.emitWithAck('frames', batch));
    this.lastSeq = reply.lastSeq;
    return reply;
  }

  /** Numbers the frames that have no `seq`. */
  send(...frames: (Omit<Frame, 'seq'> & { seq?: number })[]) {
    this.nowSeconds = frames.at(-1)?.atSeconds ?? this.nowSeconds;
    return this.sendLines(frames.map((frame, index) => JSON.stringify({ seq: this.lastSeq + index + 1, ...frame })));
  }

  end(atSeconds: number, exitCode: number | null = 0, cancelled = false) {
    return this.send({ atSeconds, end: { exitCode, cancelled } });
  }
}
