// One request to any server's API.
import type { IncomingMessage } from 'node:http';
import { type Method, messageOf, Refusal, type RefusalCode, toPathStep } from '@scansion/protocol';
import type { Endpoint } from '@scansion/starter/dial';

export type { Endpoint };

const SILENCE_MS = 300_000;

interface Request {
  method: Method;
  /** Under /api/v1. */
  steps: readonly (string | number)[];
  query?: object | undefined;
  /** A Buffer goes as it is, and anything else as JSON. */
  body?: object | undefined;
  answerMs?: number | undefined;
  /** What to do if the server cannot be reached. */
  fix?: string;
}

export const notOurs = (url: string, { statusCode }: IncomingMessage) =>
  new Refusal('unavailable', `${url} answered ${statusCode}, and not as a Scansion server does. Check SCANSION_URL.`);

/** Not `fetch`, which takes several times as much CPU to load as all the rest of a command. */
async function send({ url, token, ca }: Endpoint, { method, steps, query, body, answerMs }: Request) {
  const { request } = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  const isBytes = Buffer.isBuffer(body);
  const type = isBytes ? 'application/octet-stream' : 'application/json';
  const headers = { authorization: `Bearer ${token}`, ...(body && { 'content-type': type }) };
  const path = steps.map(toPathStep).join('/') + (query ? `?${new URLSearchParams(Object.entries(query))}` : '');
  const trust = ca && { ca, allowPartialTrustChain: true };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request(`${url}/api/v1/${path}`, { method, headers, timeout: SILENCE_MS, ...trust }, resolve);
    const giveUp = () => sent.destroy(new Error('it did not answer in time'));
    const timer = answerMs === undefined ? undefined : setTimeout(giveUp, answerMs).unref();
    sent.on('timeout', giveUp).on('error', reject);
    sent.on('close', () => clearTimeout(timer)).end(isBytes ? body : body && JSON.stringify(body));
  });
}

/** Undefined for a body that is cut short, or is not JSON. */
export async function readJson<Value>(response: IncomingMessage): Promise<Value | undefined> {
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

/** Throws what the server refuses. One that cannot be reached is a Refusal with the code `unavailable`. */
export async function ask(endpoint: Endpoint, request: Request): Promise<IncomingMessage> {
  const response = await send(endpoint, request).catch((error) => {
    throw new Refusal('unavailable', `Cannot reach ${endpoint.url} (${causeOf(error)}). ${request.fix ?? ''}`.trim());
  });
  if (Number(response.statusCode) < 300) return response;
  const answer = await readJson<{ error?: { code: RefusalCode; message: string } }>(response);
  throw answer?.error?.code ? new Refusal(answer.error.code, answer.error.message) : notOurs(endpoint.url, response);
}
