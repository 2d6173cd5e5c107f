// One connection from a starter to the server.
import {
  type Command,
  failure,
  type Hello,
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
  /** The last frame that the server has of this starter. */
  lastSeq: number;
  closed: Promise<void>;
  /** Resolves once the frames are committed, with the reason for each one that was refused. */
  send(lines: string[], nowSeconds: number): Promise<string[]>;
  close(): void;
}

export async function connect(
  endpoint: Endpoint,
  hello: () => Hello,
  obey: (command: Command) => Promise<void>,
): Promise<Connection> {
  const { origin, pathname } = new URL(endpoint.url);
  const socket: Socket<ServerToStarter, StarterToServer> = io(origin + STARTERS_NAMESPACE, {
    path: `${pathname.replace(/\/$/, '')}/socket.io`,
    auth: { token: endpoint.token },
    transports: ['websocket'],
    reconnection: false,
    forceNew: true,
    timeout: CONNECT_MS,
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
      socket.on('connect', resolve).on('connect_error', (error: Error & { data?: { code?: RefusalCode } }) => {
        reject(error.data?.code ? new Refusal(error.data.code, error.message) : error);
      });
    });
    const { lastSeq } = unwrap<{ lastSeq: number }>(await socket.timeout(ANSWER_MS).emitWithAck('hello', hello()));
    const send = async (lines: string[], nowSeconds: number) => {
      const reply = await socket.timeout(ANSWER_MS).emitWithAck('frames', { nowSeconds, lines });
      return unwrap<{ refused: string[] }>(reply).refused;
    };
    return { lastSeq, closed, send, close: () => socket.disconnect() };
  } catch (error) {
    socket.disconnect();
    throw error;
  }
}
