// One connection from a starter to the server.
import {
  type Command,
  failure,
  type Hello,
  type JobIdentity,
  type Receipt,
  type ServerToStarter,
  STARTERS_NAMESPACE,
  type StarterToServer,
  unwrap,
} from '@scansion/protocol';
import type { Socket } from 'socket.io-client';
import { connected, dial, type Endpoint } from './dial.ts';

const ANSWER_MS = 30_000;

export interface Connection {
  closed: Promise<void>;
  /** Resolves once the frames are committed. */
  send(lines: string[], nowSeconds: number): Promise<Receipt>;
  close(): void;
}

export async function connect(
  endpoint: Endpoint,
  starter: JobIdentity & Pick<Hello, 'live'>,
  obey: (command: Command) => Promise<void>,
): Promise<Connection> {
  const socket: Socket<ServerToStarter, StarterToServer> = dial(endpoint, STARTERS_NAMESPACE);
  socket.on('command', (command, answer) => {
    obey(command).then(
      () => answer({ ok: true }),
      (error) => answer(failure(error)),
    );
  });
  const closed = new Promise<void>((resolve) => socket.on('disconnect', () => resolve()));
  let abandon = () => {};
  void closed.then(() => abandon());
  await connected(socket);
  let greeted = false;
  const send = async (lines: string[], nowSeconds: number) => {
    const timed = socket.timeout(ANSWER_MS);
    const reply = greeted
      ? timed.emitWithAck('frames', { nowSeconds, lines })
      : timed.emitWithAck('hello', { ...starter, protocol: 1, nowSeconds, lines });
    greeted = true;
    // After a long sleep, Socket.IO closes and keeps the message for a reconnection, without failing its answer.
    const abandoned = new Promise<never>((_, reject) => {
      abandon = () => reject(new Error('The connection closed.'));
    });
    return unwrap<Receipt>(await Promise.race([reply, abandoned]));
  };
  return { closed, send, close: () => socket.disconnect() };
}
