// Moves an archive to or from a server. A link that breaks costs only the part that was under way.
import { open, rename, rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { ask, type Endpoint } from '@scansion/client/request';
import { formatBytes, LIMITS, messageOf, Refusal } from '@scansion/protocol';

const RETRY_MS = 1000;
const PASSING = ['unavailable', 'timeout', 'too-many'];

export type Progress = (moved: { doneBytes: number; totalBytes: number }) => void;

interface Route {
  /** Asked before each try, since a restarted server may have moved. */
  locate(): Endpoint | undefined;
  steps: string[];
  /** Whether to try again, when the server has been away for this long. */
  persists(awaySeconds: number): boolean;
  onProgress?: Progress;
}

/** `step` says whether there is more to do. */
async function repeat({ locate, persists }: Route, step: (endpoint: Endpoint) => Promise<boolean>): Promise<void> {
  for (let awaySinceMs: number | undefined, hasMore = true; hasMore; ) {
    try {
      const endpoint = locate();
      if (!endpoint) throw new Refusal('unavailable', 'The server is not running.');
      hasMore = await step(endpoint);
      awaySinceMs = undefined;
    } catch (error) {
      awaySinceMs ??= performance.now();
      const isPassing = error instanceof Refusal && PASSING.includes(error.code);
      if (!isPassing || !persists((performance.now() - awaySinceMs) / 1000)) throw error;
      await delay(RETRY_MS);
    }
  }
}

export async function sendFile(path: string, route: Route): Promise<void> {
  const file = await open(path);
  try {
    const { size: of } = await file.stat();
    let at = 0;
    await repeat(route, async (endpoint) => {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(LIMITS.uploadPartBytes, of - at)), {
        position: at,
      });
      const body = buffer.subarray(0, bytesRead);
      (await ask(endpoint, { method: 'PUT', steps: route.steps, query: { at, of }, body })).resume();
      at += bytesRead;
      route.onProgress?.({ doneBytes: at, totalBytes: of });
      return bytesRead > 0 && at < of;
    });
  } finally {
    await file.close();
  }
}

/** The file gets its name only when it is whole. */
export async function receiveFile(path: string, route: Route): Promise<void> {
  const partial = `${path}.part`;
  const file = await open(partial, 'w', 0o600);
  let at = 0;
  try {
    await repeat(route, async (endpoint) => {
      const response = await ask(endpoint, { method: 'GET', steps: route.steps, query: { at } });
      const totalBytes = at + Number(response.headers['content-length']);
      if (!(totalBytes <= LIMITS.transferBytes)) {
        response.destroy();
        throw new Refusal('too-large', `The archive has no length, or is over ${formatBytes(LIMITS.transferBytes)}.`);
      }
      const parts = response[Symbol.asyncIterator]();
      const broken = (error: unknown) =>
        Promise.reject(new Refusal('unavailable', `The link broke (${messageOf(error)}).`));
      for (let part = await parts.next().catch(broken); !part.done; part = await parts.next().catch(broken)) {
        await file.writeFile(part.value);
        at += part.value.length;
        route.onProgress?.({ doneBytes: at, totalBytes });
      }
      return at < totalBytes;
    });
    await file.sync();
    await rename(partial, path);
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}
