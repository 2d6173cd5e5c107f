// The API of the server that a command talks to.
import { type AnswerTo, type Method, Refusal, type RouteSteps } from '@scansion/protocol';
import { deliverLeftovers, givenUrl, requireServer } from './endpoint.ts';
import { ask, notOurs, readJson } from './request.ts';

const ANSWER_MS = 30_000;
let leftovers: Promise<void> | undefined;

async function askOwn(request: Parameters<typeof ask>[1]) {
  const endpoint = requireServer();
  if (/[^ -~]/.test(endpoint.token)) {
    throw new Refusal('unauthorized', 'The token has characters that no token has. Check SCANSION_TOKEN.');
  }
  leftovers ??= deliverLeftovers(endpoint);
  await leftovers;
  const fix = givenUrl() ? 'Check SCANSION_URL, and that the server runs.' : 'Start it with: scansion serve';
  return { response: await ask(endpoint, { ...request, fix }), url: endpoint.url };
}

/** `input` is the query of a GET, and the body of any other request. */
export async function call<Verb extends Method, Steps extends RouteSteps<Verb>>(
  method: Verb,
  steps: Steps,
  input?: object,
  answerMs = ANSWER_MS,
): Promise<AnswerTo<Verb, Steps>> {
  const { response, url } = await askOwn({ method, steps, answerMs, [method === 'GET' ? 'query' : 'body']: input });
  const answer = await readJson<AnswerTo<Verb, Steps>>(response);
  if (answer || response.statusCode === 204) return answer as AnswerTo<Verb, Steps>;
  throw notOurs(url, response);
}

export const getJob = (name: string) => call('GET', ['jobs', name]);

/** A file's bytes as they come. It may take any time, unless the server is silent for minutes. */
export async function download(steps: string[]): Promise<AsyncIterable<Uint8Array>> {
  const { response, url } = await askOwn({ method: 'GET', steps });
  // A proxy's sign-in page would otherwise pass for a report.
  if (response.headers['content-disposition']?.startsWith('attachment')) return response;
  response.destroy();
  throw notOurs(url, response);
}
