import type { IncomingMessage } from 'node:http';
import {
  type AnswerTo,
  type Method,
  messageOf,
  Refusal,
  type RefusalCode,
  type RouteSteps,
  toPathStep,
} from '@scansion/protocol';
import { deliverLeftovers, type Endpoint, givenUrl, requireServer } from './endpoint.ts';

const ANSWER_MS = 30_000;
const SILENCE_MS = 300_000;
let leftovers: Promise<void> | undefined;

const pathOf = (steps: readonly (string | number)[]) => `/${steps.map(toPathStep).join('/')}`;

const notOurs = (url: string, { statusCode }: IncomingMessage) =>
  new Refusal('unavailable', `${url} answered ${statusCode}, and not as a Scansion server does. Check SCANSION_URL.`);

/** Not `fetch`, which takes several times as much CPU to load as all the rest of a command. */
async function send({ url, token }: Endpoint, method: Method, path: string, body?: object, answerMs?: number) {
  const { request } = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  const headers = { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request(`${url}/api/v1${path}`, { method, headers, timeout: SILENCE_MS }, resolve);
    const giveUp = () => sent.destroy(new Error('it did not answer in time'));
    const timer = answerMs === undefined ? undefined : setTimeout(giveUp, answerMs).unref();
    sent.on('timeout', giveUp).on('error', reject);
    sent.on('close', () => clearTimeout(timer)).end(body && JSON.stringify(body));
  });
}

/** Undefined for a body that is cut short, or is not JSON. */
async function readJson<Value>(response: IncomingMessage): Promise<Value | undefined> {
  try {
    let text = '';
    for await (const part of response.setEncoding('utf8')) text += part;
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A name with several addresses fails with an error for each, and no message of its own. */
const causeOf = (error: unknown) => messageOf(error instanceof AggregateError ? error.errors[0] : error);

/** Asks a route under /api/v1. A server that cannot be reached is a Refusal with the code `unavailable`. */
async function ask(method: Method, path: string, body?: object, answerMs?: number) {
  const endpoint = requireServer();
  if (/[^ -~]/.test(endpoint.token)) {
    throw new Refusal('unauthorized', 'The token has characters that no token has. Check SCANSION_TOKEN.');
  }
  leftovers ??= deliverLeftovers(endpoint);
  await leftovers;
  const response = await send(endpoint, method, path, body, answerMs).catch((error) => {
    const fix = givenUrl() ? 'Check SCANSION_URL, and that the server runs.' : 'Start it with: scansion serve';
    throw new Refusal('unavailable', `Cannot reach ${endpoint.url} (${causeOf(error)}). ${fix}`);
  });
  if (Number(response.statusCode) < 300) return { response, url: endpoint.url };
  const answer = await readJson<{ error?: { code: RefusalCode; message: string } }>(response);
  throw answer?.error?.code ? new Refusal(answer.error.code, answer.error.message) : notOurs(endpoint.url, response);
}

/** `input` is the query of a GET, and the body of any other request. */
export async function call<Verb extends Method, Steps extends RouteSteps<Verb>>(
  method: Verb,
  steps: Steps,
  input?: object,
  answerMs = ANSWER_MS,
): Promise<AnswerTo<Verb, Steps>> {
  const query = method === 'GET' && input ? `?${new URLSearchParams(Object.entries(input))}` : '';
  const { response, url } = await ask(method, pathOf(steps) + query, query ? undefined : input, answerMs);
  const answer = await readJson<AnswerTo<Verb, Steps>>(response);
  if (answer || response.statusCode === 204) return answer as AnswerTo<Verb, Steps>;
  throw notOurs(url, response);
}

export const getJob = (name: string) => call('GET', ['jobs', name]);

/** A file's bytes as they come. It may take any time, unless the server is silent for minutes. */
export async function download(steps: string[]): Promise<AsyncIterable<Uint8Array>> {
  const { response, url } = await ask('GET', pathOf(steps));
  // A proxy's sign-in page would otherwise pass for a report.
  if (response.headers['content-disposition']?.startsWith('attachment')) return response;
  response.destroy();
  throw notOurs(url, response);
}
