// How the demo's things are told from the user's.
import { join } from 'node:path';
import { call } from '@scansion/client/api';
import { HOME } from '@scansion/client/home';
import { type Host, type Method, messageOf, RESERVED_LABEL, type RouteSteps } from '@scansion/protocol';

/** A label of its jobs, and what its hosts are reserved for. */
export const MARK = 'scansion-demo';
export const HOST_NAMES = ['demo-host-a', 'demo-host-b'];
export const DEMO_DIRECTORY = join(HOME, 'demo');
export const WORK_DIRECTORY = join(DEMO_DIRECTORY, 'work');

export const agentDirectory = (host: string) => join(HOME, 'agents', host);
export const launchesDirectory = (host: string) => join(agentDirectory(host), 'launches');

/** Short enough that Ctrl-C is not kept waiting by a server that hangs. */
const ANSWER_MS = 8000;

export function ask<Verb extends Method, Steps extends RouteSteps<Verb>>(method: Verb, steps: Steps, input?: object) {
  const send = () => call(method, steps, input, ANSWER_MS);
  // On a busy machine, the server may close an idle connection just as a request takes it.
  return send().catch((error) =>
    method === 'GET' && /ECONNRESET|closed/.test(messageOf(error)) ? send() : Promise.reject(error),
  );
}

export async function readDemoHosts(): Promise<Host[]> {
  const { hosts } = await ask('GET', ['hosts']);
  return hosts.filter(({ labels }) => labels[RESERVED_LABEL] === MARK);
}
