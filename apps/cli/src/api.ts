import { type Job, messageOf, Refusal, type RefusalCode } from '@scansion/protocol';
import { deliverLeftovers, givenUrl, locateServer } from './endpoint.ts';
import { HOME } from './home.ts';

const ANSWER_MS = 30_000;
let leftovers: Promise<void> | undefined;

export const jobPath = (job: string) => `/jobs/${encodeURIComponent(job)}`;
export const hostPath = (name: string) => `/hosts/${encodeURIComponent(name)}`;

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

const notOurs = (url: string, status: number) =>
  new Refusal('unavailable', `${url} answered ${status}, and not as a Scansion server does. Check SCANSION_URL.`);

/** Asks a route under /api/v1. A server that cannot be reached is a Refusal with the code `unavailable`. */
async function ask(method: Method, path: string, body?: object, answerMs?: number) {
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
    signal: answerMs === undefined ? undefined : AbortSignal.timeout(answerMs),
  }).catch((error: Error) => {
    const fix = givenUrl() ? 'Check SCANSION_URL, and that the server runs.' : 'Start it with: scansion serve';
    throw new Refusal('unavailable', `Cannot reach ${endpoint.url} (${messageOf(error.cause ?? error)}). ${fix}`);
  });
  if (response.ok) return { response, url: endpoint.url };
  const answer = (await response.json().catch(() => undefined)) as { error?: { code: RefusalCode; message: string } };
  throw answer?.error?.code
    ? new Refusal(answer.error.code, answer.error.message)
    : notOurs(endpoint.url, response.status);
}

export async function call<Result>(method: Method, path: string, body?: object, answerMs = ANSWER_MS): Promise<Result> {
  const { response, url } = await ask(method, path, body, answerMs);
  if (response.status === 204) return undefined as Result;
  const answer = await response.json().catch(() => undefined);
  if (answer) return answer as Result;
  throw notOurs(url, response.status);
}

export const getJob = (name: string) => call<Job>('GET', jobPath(name));

/** A file's bytes as they come. It may take any time, but `fetch` gives up on a server that is silent for minutes. */
export async function download(path: string): Promise<AsyncIterable<Uint8Array>> {
  const { response, url } = await ask('GET', path);
  // A proxy's sign-in page would otherwise pass for a report.
  if (response.body && response.headers.get('content-disposition')?.startsWith('attachment')) return response.body;
  throw notOurs(url, response.status);
}
