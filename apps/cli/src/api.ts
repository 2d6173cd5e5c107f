import { messageOf, Refusal, type RefusalCode } from '@scansion/protocol';
import { deliverLeftovers, givenUrl, locateServer } from './endpoint.ts';
import { HOME } from './home.ts';

const ANSWER_MS = 30_000;
let leftovers: Promise<void> | undefined;

export const jobPath = (job: string) => `/jobs/${encodeURIComponent(job)}`;

/** Calls a route under /api/v1. A server that cannot be reached is a Refusal with the code `unavailable`. */
export async function call<Result>(
  method: 'GET' | 'POST' | 'DELETE',
  path: string,
  body?: object,
  answerMs = ANSWER_MS,
): Promise<Result> {
  const endpoint = locateServer();
  if (!endpoint) throw new Refusal('unavailable', `No server is running for ${HOME}. Start one with: scansion serve`);
  if (/[^ -~]/.test(endpoint.token)) {
    throw new Refusal('unauthorized', 'The token has characters that no token has. Check SCANSION_TOKEN.');
  }
  leftovers ??= deliverLeftovers(endpoint);
  await leftovers;
  const response = await fetch(`${endpoint.url}/api/v1${path}`, {
    method,
    headers: { authorization: `Bearer ${endpoint.token}`, ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(answerMs),
  }).catch((error: Error) => {
    const fix = givenUrl() ? 'Check SCANSION_URL, and that the server runs.' : 'Start it with: scansion serve';
    throw new Refusal('unavailable', `Cannot reach ${endpoint.url} (${messageOf(error.cause ?? error)}). ${fix}`);
  });
  if (response.status === 204) return undefined as Result;
  const answer = (await response.json().catch(() => undefined)) as { error?: { code: RefusalCode; message: string } };
  if (response.ok && answer) return answer as Result;
  if (answer?.error?.code) throw new Refusal(answer.error.code, answer.error.message);
  const found = `${endpoint.url} answered ${response.status}, and not as a Scansion server does.`;
  throw new Refusal('unavailable', `${found} Check SCANSION_URL.`);
}
