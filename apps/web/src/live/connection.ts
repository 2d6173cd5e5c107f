// The one socket to the server. A watch outlives it: each is asked for again on every connect.
import type { Reply, ServerToViewer, Topic, TopicData, ViewerToServer } from '@scansion/protocol';
import { io, type Socket } from 'socket.io-client';
import { create } from 'zustand';
import { listSessions } from '../api/sessions.ts';
import { SOCKET_ADDRESS } from '../api/urls.ts';

export type TopicReply<Kind extends Topic['kind']> = Reply<{ data: TopicData[Kind] }>;
type Receiver = (reply: TopicReply<Topic['kind']>) => void;

/** Frames come every second. A pulled cable closes nothing, so silence is the only sign of it. */
const SILENCE_MS = 5000;
const RETRY_MS = 2000;

interface Contact {
  away: boolean;
  /** The last frame's time by the server's clock, and by `performance.now()`. The browser's date is never used. */
  lastFrame: { serverTime: number; receivedMs: number } | null;
}

export const useContact = create<Contact>(() => ({ away: false, lastFrame: null }));

const watches = new Map<string, { topic: Topic; receive: Receiver }>();
let watchCount = 0;

const socket: Socket<ServerToViewer, ViewerToServer> = io(SOCKET_ADDRESS.namespace, {
  path: SOCKET_ADDRESS.path,
  auth: (send) => send({ session: listSessions() }),
  autoConnect: false,
  transports: ['websocket', 'polling'],
  tryAllTransports: true,
  reconnectionDelay: 500,
  reconnectionDelayMax: RETRY_MS,
});

export function watch<Kind extends Topic['kind']>(
  topic: Topic & { kind: Kind },
  receive: (reply: TopicReply<Kind>) => void,
): () => void {
  // A key is never used twice, so a frame in flight for an old watch cannot pass for a new one's snapshot.
  const key = String(++watchCount);
  watches.set(key, { topic, receive: receive as Receiver });
  if (socket.connected) socket.emit('watch', key, topic);
  return () => {
    watches.delete(key);
    if (socket.connected) socket.emit('unwatch', key);
  };
}

/** Stays connected until the function that it returns is called. */
export function connect(onUnauthorized: () => void): () => void {
  let silence: number | undefined;
  let retry: number | undefined;
  const markAway = () => useContact.setState({ away: true });
  const expectFrame = () => {
    clearTimeout(silence);
    silence = window.setTimeout(markAway, SILENCE_MS);
  };
  const onLoss = () => {
    markAway();
    // Socket.IO retries by itself unless it was the server that said no.
    if (!socket.active) retry = window.setTimeout(() => socket.connect(), RETRY_MS);
  };

  socket.on('connect', () => {
    for (const [key, { topic }] of watches) socket.emit('watch', key, topic);
  });
  socket.on('frame', (frame, acknowledge) => {
    acknowledge();
    expectFrame();
    useContact.setState({ away: false, lastFrame: { serverTime: frame.serverTime, receivedMs: performance.now() } });
    for (const { key, reply } of frame.updates) watches.get(key)?.receive(reply);
  });
  socket.on('disconnect', onLoss);
  socket.on('connect_error', (error: Error & { data?: { code?: string } }) =>
    error.data?.code === 'unauthorized' ? onUnauthorized() : onLoss(),
  );
  expectFrame();
  socket.connect();

  return () => {
    clearTimeout(silence);
    clearTimeout(retry);
    socket.off().disconnect();
    useContact.setState({ away: false });
  };
}
