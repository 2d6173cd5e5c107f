// One connection from a starter to the server.
import {
  type Command,
  failure,
  type Hello,
  type JobIdentity,
  type Receipt,
  Refusal,
  type RefusalCode,
  type ServerToStarter,
  STARTERS_NAMESPACE,
  type StarterToServer,
  unwrap,
} from '@scansion/protocol';
import { io, type Socket } from 'socket.io-client';

const CONNECT_MS = 5000;
const ANSWER_MS = 30_000;

export interface Endpoint {
  url: string;
  token: string;
}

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
  const { origin, pathname } = new URL(endpoint.url);
  const socket: Socket<ServerToStarter, StarterToServer> = io(origin + STARTERS_NAMESPACE, {
    path: `${pathname.replace(/\/$/, '')}/socket.io`,
    auth: { token: endpoint.token },
    transports: ['websocket'],
    reconnection: false,
    forceNew: true,
  });
  socket.on('command', (command, answer) => {
    obey(command).then(
      () => answer({ ok: true }),
      (error) => answer(failure(error)),
    );
  });
  const closed = new Promise<void>((resolve) => socket.on('disconnect', () => resolve()));
  try {
    await new Promise<void>((resolve, reject) => {
      // Socket.IO's own timeout would end when the transport opens, before the server has let us in.
      const giveUp = () => reject(new Error('The server did not answer.'));
      setTimeout(giveUp, CONNECT_MS).unref();
      void closed.then(giveUp);
      socket.on('connect', resolve).on('connect_error', (error: Error & { data?: { code?: RefusalCode } }) => {
        reject(error.data?.code ? new Refusal(error.data.code, error.message) : error);
      });
    });
  } catch (error) {
    socket.disconnect();
    throw error;
  }
  let greeted = false;
  const send = async (lines: string[], nowSeconds: number) => {
    const timed = socket.timeout(ANSWER_MS);
    const reply = greeted
      ? timed.emitWithAck('frames', { nowSeconds, lines })
      : timed.emitWithAck('hello', { ...starter, protocol: 1, nowSeconds, lines });
    greeted = true;
    return unwrap<Receipt>(await reply);
  };
  return { closed, send, close: () => socket.disconnect() };
}
