import {
  type AnswerTo,
  type Method,
  Refusal,
  type RefusalCode,
  type RouteSteps,
  SESSION_HEADER,
} from '@scansion/protocol';
import { listSessions, writeSlot } from './sessions.ts';
import { apiUrl } from './urls.ts';

type Query = Record<string, string | number | undefined>;

async function send(steps: RouteSteps<Method>, init?: RequestInit, query: Query = {}): Promise<Response> {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  const search = given.length > 0 ? `?${new URLSearchParams(given)}` : '';
  const headers = { ...init?.headers, [SESSION_HEADER]: listSessions() };
  const response = await fetch(apiUrl(steps) + search, { ...init, headers }).catch(() => {
    throw new Refusal('unavailable', 'The server did not answer. Start it with "scansion serve", then try again.');
  });
  const renewed = response.headers.get(SESSION_HEADER);
  if (renewed) writeSlot('viewer', renewed);
  if (response.ok) return response;
  // A proxy in between may answer with a page of its own.
  const body: { error?: Pick<Refusal, 'code' | 'message' | 'at'> } = await response.json().catch(() => ({}));
  throw new Refusal(
    body.error?.code ?? 'unavailable',
    body.error?.message ?? `The server answered with status ${response.status}. Try again in a moment.`,
    body.error?.at,
  );
}

export async function get<Steps extends RouteSteps<'GET'>>(
  steps: Steps,
  query?: Query,
): Promise<AnswerTo<'GET', Steps>> {
  return (await send(steps, undefined, query)).json();
}

/** Null where the server refuses with this code. */
export function getUnless<Steps extends RouteSteps<'GET'>>(code: RefusalCode, steps: Steps) {
  return get(steps).catch((error) => {
    if (error instanceof Refusal && error.code === code) return null;
    throw error;
  });
}

function sendJson(steps: RouteSteps<Method>, body: object, init?: RequestInit): Promise<Response> {
  const headers = { 'content-type': 'application/json' };
  return send(steps, { method: 'POST', headers, body: JSON.stringify(body), ...init });
}

/** What a request changes comes back on the live connection, so its answer is not read. */
export async function post(steps: RouteSteps<'POST'>, body: object = {}): Promise<void> {
  await sendJson(steps, body);
}

/** For an answer that is given nowhere else. */
export async function postFor<Steps extends RouteSteps<'POST'>>(
  steps: Steps,
  body: object,
  signal?: AbortSignal,
): Promise<AnswerTo<'POST', Steps>> {
  return (await sendJson(steps, body, { signal })).json();
}

export async function put<Steps extends RouteSteps<'PUT'>>(
  steps: Steps,
  body: object,
): Promise<AnswerTo<'PUT', Steps>> {
  return (await sendJson(steps, body, { method: 'PUT' })).json();
}

export async function remove(steps: RouteSteps<'DELETE'>, body: object = {}): Promise<void> {
  // It must go out even from a tab that is closing.
  await sendJson(steps, body, { method: 'DELETE', keepalive: true });
}
