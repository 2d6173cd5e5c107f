// How starters and agents reach the server.
import { Refusal, type RefusalCode } from '@scansion/protocol';
import { io, type Socket } from 'socket.io-client';

const CONNECT_MS = 5000;

export interface Endpoint {
  url: string;
  token: string;
}

/** One try. The caller adds its listeners, and then waits for `connected`. */
export function dial({ url, token }: Endpoint, namespace: string): Socket {
  const { origin, pathname } = new URL(url);
  return io(origin + namespace, {
    path: `${pathname.replace(/\/$/, '')}/socket.io`,
    auth: { token },
    transports: ['websocket'],
    reconnection: false,
    forceNew: true,
  });
}

type ConnectError = Error & { data?: { code?: RefusalCode }; description?: { message?: string } };

/** Throws a Refusal if the server turns us away. After any failure the socket is closed. */
export async function connected(socket: Socket): Promise<void> {
  try {
    await new Promise<void>((resolve, reject) => {
      // Socket.IO's own timeout would end when the transport opens, before the server has let us in.
      const giveUp = () => reject(new Error('the server did not answer'));
      setTimeout(giveUp, CONNECT_MS).unref();
      socket.on('connect', resolve).on('disconnect', giveUp);
      socket.on('connect_error', ({ data, message, description }: ConnectError) => {
        reject(data?.code ? new Refusal(data.code, message) : new Error(description?.message || message));
      });
    });
  } catch (error) {
    socket.disconnect();
    throw error;
  }
}
