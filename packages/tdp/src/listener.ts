import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@scansion/protocol';
import type { ToolHost } from './session.ts';

/** The kernel cuts a longer socket path short, which would put it outside its private directory. */
const LONGEST_PARENT_BYTES = 80;

export interface TdpSocket {
  path: string;
  /** Whether a tool is connected that may still send something. */
  isInUse(): boolean;
  close(): void;
}

export interface TdpListener extends TdpSocket {
  directory: string;
  /** Serves another socket in the same directory, for a tool that is to be told apart from the rest. */
  open(name: string, host: ToolHost): Promise<TdpSocket>;
}

async function serve(path: string, host: ToolHost): Promise<TdpSocket> {
  const sending = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    sending.add(socket);
    for (const event of ['end', 'close']) socket.on(event, () => sending.delete(socket));
    socket.on('error', () => socket.destroy());
    // Most jobs have no outside tool, and never pay for loading the schemas.
    const { converse } = await import('./wire.ts');
    converse(socket, host);
  });
  server.maxConnections = LIMITS.tdpConnections;
  await once(server.listen(path), 'listening');
  return { path, isInUse: () => sending.size > 0, close: () => server.close() };
}

/** Serves TDP on a Unix socket in a directory that only this user can enter. */
export async function listenForTools(host: ToolHost): Promise<TdpListener> {
  const parent = Buffer.byteLength(tmpdir()) <= LONGEST_PARENT_BYTES ? tmpdir() : '/tmp';
  const directory = mkdtempSync(join(parent, 'scansion-'));
  const socket = await serve(join(directory, 'tdp'), host);
  return {
    ...socket,
    directory,
    open: (name, ownHost) => serve(join(directory, name), ownHost),
    close() {
      socket.close();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
