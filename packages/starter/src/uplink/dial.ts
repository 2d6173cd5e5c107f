// How starters and agents reach the server.
import { Agent } from 'node:https';
import { Refusal, type RefusalCode } from '@scansion/protocol';
import { io, type Socket } from 'socket.io-client';

const CONNECT_MS = 5000;

export interface Endpoint {
  url: string;
  token: string;
  /** In PEM: the certificates to trust for it, in place of the system's authorities. */
  ca?: string | undefined;
}

/** One try. The caller adds its listeners, and then waits for `connected`. */
export function dial({ url, token, ca }: Endpoint, namespace: string): Socket {
  const { origin, pathname } = new URL(url);
  return io(origin + namespace, {
    path: `${pathname.replace(/\/$/, '')}/socket.io`,
    auth: { token },
    // A proxy on the way may not pass WebSockets.
    transports: ['websocket', 'polling'],
    tryAllTransports: true,
    reconnection: false,
    forceNew: true,
    // Socket.IO's types know only a browser's agent.
    ...(ca && url.startsWith('https:') && { agent: new Agent({ ca, allowPartialTrustChain: true }) as never }),
  });
}

/** After a failed poll, `description` is the HTTP status, or 0 with the system's error as the request's `statusText`. */
type ConnectError = Error & {
  data?: { code?: RefusalCode };
  description?: unknown;
  context?: { statusText?: unknown };
};

function causeOf({ message, description, context }: ConnectError): string {
  if (context?.statusText instanceof Error) return context.statusText.message || message;
  return typeof description === 'number' && description > 0 ? `it answered with status ${description}` : message;
}

/** Throws a Refusal if the server turns us away. After any failure the socket is closed. */
export async function connected(socket: Socket): Promise<void> {
  try {
    await new Promise<void>((resolve, reject) => {
      // Socket.IO's own timeout would end when the transport opens, before the server has let us in.
      const giveUp = () => reject(new Error('the server did not answer'));
      setTimeout(giveUp, CONNECT_MS).unref();
      socket.on('connect', resolve).on('disconnect', giveUp);
      socket.on('connect_error', (error: ConnectError) => {
        reject(error.data?.code ? new Refusal(error.data.code, error.message) : new Error(causeOf(error)));
      });
    });
  } catch (error) {
    socket.disconnect();
    throw error;
  }
}
