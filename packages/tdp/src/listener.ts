import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@scansion/protocol';
import type { ToolHost } from './session.ts';

/** The kernel cuts a longer socket path short, which would put it outside its private directory. */
const LONGEST_PARENT_BYTES = 80;

export interface TdpListener {
  path: string;
  directory: string;
  close(): void;
}

/** Serves TDP on a Unix socket in a directory that only this user can enter. */
export async function listenForTools(host: ToolHost): Promise<TdpListener> {
  const parent = Buffer.byteLength(tmpdir()) <= LONGEST_PARENT_BYTES ? tmpdir() : '/tmp';
  const directory = mkdtempSync(join(parent, 'scansion-'));
  const path = join(directory, 'tdp');
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    socket.on('error', () => socket.destroy());
    // Most jobs have no outside tool, and never pay for loading the schemas.
    const { converse } = await import('./wire.ts');
    converse(socket, host);
  });
  server.maxConnections = LIMITS.tdpConnections;
  await once(server.listen(path), 'listening');
  return {
    path,
    directory,
    close() {
      server.close();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
