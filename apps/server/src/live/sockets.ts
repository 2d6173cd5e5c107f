// The Socket.IO server, and who may enter each of its namespaces.

import type { Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  AGENTS_NAMESPACE,
  CENTRAL_NAMESPACE,
  type JobIdentity,
  LIMITS,
  PEERS_NAMESPACE,
  Refusal,
  STARTERS_NAMESPACE,
  VIEWERS_NAMESPACE,
} from '@scansion/protocol';
import { type ExtendedError, type Namespace, Server, type Socket } from 'socket.io';
import { bearerIn, type Credential, holderOf, sessionsIn } from '../access/credentials.ts';
import { demand, type Permission } from '../access/roles.ts';
import type { Holder, Tokens } from '../access/tokens.ts';
import { toRefusal } from '../faults.ts';
import { CentralSpace } from '../jobs/central.ts';
import { type EngineRequest, SocketGate } from '../limits/connections.ts';
import type { Services } from '../services.ts';
import { serveAgent } from './agent.ts';
import { serveCentral } from './central.ts';
import type { Change } from './feeds.ts';
import { servePeer } from './peer.ts';
import { serveStarter } from './starter.ts';
import { Viewer } from './viewer.ts';

export function attachSockets(http: HttpServer, services: Services): Server {
  const { tokens, rateLimits, checkSite, catalogue, host, launchers } = services;
  const io = new Server(http, {
    serveClient: false,
    // A cable that is pulled closes nothing, and is noticed only by these.
    pingInterval: 10_000,
    pingTimeout: 15_000,
    connectTimeout: LIMITS.signInSeconds * 1000,
    // A batch can reach two frames' worth of bytes, and quoting its lines can double that.
    maxHttpBufferSize: 4 * LIMITS.frameBytes + LIMITS.requestBytes,
    allowRequest: (request, answer) => {
      const refusal = checkSite(request.headers) ?? rateLimits.checkRequest(undefined, request);
      answer(refusal?.message, !refusal);
    },
  });
  // `allowRequest` can give its reason, but sees only the first request of a connection.
  io.engine.use((request: EngineRequest, _: unknown, next: (error?: Error) => void) =>
    next(request._query.sid ? checkSite(request.headers) : undefined),
  );
  io.use((_socket, next) =>
    next(
      connectError(
        new Refusal('not-found', `Connect to ${STARTERS_NAMESPACE}, ${AGENTS_NAMESPACE} or ${VIEWERS_NAMESPACE}.`),
      ),
    ),
  );

  const door = { tokens, gate: new SocketGate(io), http };
  const viewers = new Set<Viewer>();
  const isWatched = ({ job, name }: JobIdentity) => [...viewers].some(({ jobs }) => jobs.has(job) || jobs.has(name));
  admit(io.of(STARTERS_NAMESPACE), door, 'report', (socket, holder) =>
    serveStarter(socket, holder, services, isWatched),
  );
  const central = new CentralSpace(services.ledger);
  admit(io.of(CENTRAL_NAMESPACE), door, 'report', (socket, holder) => serveCentral(socket, holder, central));
  admit(io.of(AGENTS_NAMESPACE), door, 'join', (socket) => serveAgent(socket, services));
  services.links.setMaxListeners(0);
  launchers.setMaxListeners(0);
  admit(io.of(PEERS_NAMESPACE), door, 'forward', (socket, holder) => servePeer(socket, holder, services));

  admit(io.of(VIEWERS_NAMESPACE), door, 'read', (socket) => {
    const viewer = new Viewer(socket, services);
    viewers.add(viewer);
    socket.on('disconnect', () => viewers.delete(viewer));
  });
  io.of(VIEWERS_NAMESPACE).use((_socket, next) => {
    if (viewers.size < LIMITS.viewerSockets) return next();
    next(connectError(new Refusal('too-many', `${LIMITS.viewerSockets} pages are open on this server. Close some.`)));
  });
  const tell = (change: Change) => {
    for (const viewer of viewers) viewer.notice(change);
  };
  catalogue.on('changed', tell);
  host.on('measured', () => tell('host'));
  launchers.on('changed', () => tell('pool'));
  services.presenting.on('changed', () => tell('stage'));
  return io;
}

function credentialOf({ handshake: { auth, headers } }: Socket, port: number | undefined): Credential {
  const token = typeof auth.token === 'string' && auth.token ? auth.token : bearerIn(headers);
  return token ? { secrets: [token] } : sessionsIn(typeof auth.session === 'string' ? auth.session : '', port);
}

function admit(
  namespace: Namespace,
  { tokens, gate, http }: { tokens: Tokens; gate: SocketGate; http: HttpServer },
  permission: Permission,
  serve: (socket: Socket, holder: Holder) => void,
): void {
  namespace.use((socket, next) => {
    try {
      const holder = holderOf(credentialOf(socket, (http.address() as AddressInfo | null)?.port), tokens);
      demand(holder, permission);
      gate.demandRoom(holder);
      socket.data = holder;
      next();
    } catch (error) {
      next(connectError(toRefusal(error)));
    }
  });
  namespace.on('connection', (socket) => {
    gate.enter(socket, socket.data);
    serve(socket, socket.data);
  });
  tokens.on('revoked', (name) => {
    for (const socket of namespace.sockets.values()) {
      // Closing the transport makes the client dial again, and so learn why it was dropped.
      if (socket.data.name === name) socket.conn.close(true);
    }
  });
}

function connectError({ code, message }: Refusal): ExtendedError {
  return Object.assign(new Error(message), { data: { code } });
}
