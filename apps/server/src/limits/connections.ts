// How many may be connected, and what a connection may send.
import { createServer, type Server as HttpServer, type IncomingMessage, type RequestListener } from 'node:http';
import { failure, type Identity, LIMITS, Refusal } from '@scansion/protocol';
import type { Server, Socket } from 'socket.io';
import { log } from '../log.ts';
import { Allowance } from './allowance.ts';

const BODY_MS = 60_000;
const WARNING_SECONDS = 60;

export type EngineRequest = IncomingMessage & { _query: { sid?: string } };

export function createLimitedServer(app: RequestListener): HttpServer {
  const headersTimeout = LIMITS.signInSeconds * 1000;
  const http = createServer({ headersTimeout, requestTimeout: BODY_MS, connectionsCheckingInterval: 5000 }, app);
  http.maxConnections = LIMITS.connections;
  const warnings = new Allowance(1 / WARNING_SECONDS, WARNING_SECONDS + 1);
  return http.on(
    'drop',
    () => warnings.take() && log.warn(`${LIMITS.connections} connections are open. More are closed`),
  );
}

export class SocketGate {
  readonly #countByToken = new Map<string, number>();
  /** The first request and the id of each connection that has shown a token. */
  readonly #known = new Set<unknown>();

  constructor(io: Server) {
    io.engine.use((request: EngineRequest, _: unknown, next: () => void) => {
      this.#limitUntilKnown(request);
      next();
    });
  }

  /** Throws a Refusal if the token has too many. */
  demandRoom({ name }: Identity): void {
    if ((this.#countByToken.get(name) ?? 0) < LIMITS.socketsPerToken) return;
    const fix = 'Wait for some to close, or make another token with "scansion token create".';
    throw new Refusal('too-many', `The token "${name}" has ${LIMITS.socketsPerToken} connections open. ${fix}`);
  }

  enter(socket: Socket, { name }: Identity): void {
    const marks = [socket.request, (socket.conn as unknown as { id: string }).id];
    const count = (change: number) => this.#countByToken.set(name, (this.#countByToken.get(name) ?? 0) + change);
    count(1);
    for (const mark of marks) this.#known.add(mark);
    socket.on('disconnect', () => {
      count(-1);
      for (const mark of marks) this.#known.delete(mark);
      // A connection that stayed open without its namespace would be counted nowhere.
      socket.conn.close();
    });
    limitMessages(socket);
  }

  /** The token comes in the first message, and Socket.IO would gather megabytes of that before we saw it. */
  #limitUntilKnown(request: EngineRequest): void {
    const isKnown = () => this.#known.has(request._query.sid ?? request);
    const source = request.headers.upgrade ? request.socket : request.method === 'POST' ? request : undefined;
    if (!source || isKnown()) return;
    let bytes = 0;
    const count = (chunk: Buffer | string) => {
      bytes += chunk.length;
      if (isKnown()) source.off('data', count);
      else if (bytes > LIMITS.signInBytes) request.socket.destroy();
    };
    source.on('data', count);
  }
}

function limitMessages(socket: Socket): void {
  const allowance = new Allowance(LIMITS.messagesPerSecond);
  socket.use((message, next) => {
    if (allowance.take()) return next();
    const answer = message.at(-1);
    const refusal = new Refusal('too-many', `A connection may send ${LIMITS.messagesPerSecond} messages a second.`);
    // One that asks for no answer cannot be told. It dials again, and starts afresh.
    if (typeof answer === 'function') answer(failure(refusal));
    else socket.conn.close(true);
  });
}
