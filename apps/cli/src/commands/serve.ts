import { randomBytes } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { deliverLeftovers, type Endpoint, findObstacle, givenToken, readUrl } from '@scansion/client/endpoint';
import { HOME, makeHome, readHomeToken, readKeeping, readLastPort, recordKeeping } from '@scansion/client/home';
import { COMMAND_PATH, REPORT_MODULE, RULES_DIRECTORY, VERSION, WEB_DIRECTORY } from '@scansion/client/installation';
import {
  findServer,
  findServerElsewhere,
  forgetServer,
  recordServer,
  renewRecord,
} from '@scansion/client/server-record';
import { whenStopped } from '@scansion/client/stopping';
import { print, tell } from '@scansion/client/terminal';
import { Refusal } from '@scansion/protocol';
import { keepFilesPrivate, PortTaken, startServer } from '@scansion/server';
import { linkFor, STDOUT } from '../links.ts';
import { readPem } from '../pem.ts';

const DEFAULT_PORT = 7717;
const LEFTOVERS_MS = 2000;
const LOOPBACK_FOR_ANY: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };
const LOOPBACK = /^(localhost$|127\.|::1$)/;

interface ServeOptions {
  port?: number;
  host: string;
  allowHost?: string[];
  basePath?: string | undefined;
  keepDays?: number;
  maxDisk?: number;
  nodeUrl?: string;
  tlsCert?: string;
  tlsKey?: string;
}

function readCertificate({ tlsCert, tlsKey }: ServeOptions) {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (!tlsCert || !tlsKey) throw new Refusal('bad-input', 'Give --tls-cert and --tls-key together.');
  return { cert: readPem(tlsCert, '--tls-cert'), key: readPem(tlsKey, '--tls-key') };
}

/** Closing the store would write to it, and it is now another server's. */
function keepHome(): void {
  const successor = renewRecord();
  if (successor === undefined) return;
  tell(`A server on ${successor} has taken over ${HOME}, so this one ends.`);
  process.kill(process.pid, 'SIGKILL');
}

/** Runs this home's server in this process until `close` is called. `onStop` is a request from `scansion stop`. */
export async function serveHome(options: ServeOptions, onStop: () => void) {
  const running = findServer();
  if (running) {
    const fix = 'Use it with `scansion open`, or end it with `scansion stop`.';
    throw new Refusal('conflict', `The server of ${HOME} already runs at ${running.url}. ${fix}`);
  }
  const obstacle = findObstacle();
  if (obstacle) throw obstacle;
  const certificate = readCertificate(options);
  makeHome();
  keepFilesPrivate();
  // Threads that share a short collection spin while they wait for each other, on cores that the jobs need.
  setFlagsFromString('--no-parallel-scavenge');
  const token = givenToken() ?? readHomeToken() ?? randomBytes(24).toString('base64url');
  const kept = readKeeping();
  const keeping = { days: options.keepDays ?? kept.days, mostBytes: options.maxDisk ?? kept.mostBytes };
  const start = (port: number) =>
    startServer({
      home: HOME,
      port,
      host: options.host,
      allowedHosts: [...(options.allowHost ?? []), ...(options.nodeUrl ? [new URL(options.nodeUrl).hostname] : [])],
      basePath: options.basePath,
      operatorToken: token,
      keeping,
      version: VERSION,
      webDirectory: WEB_DIRECTORY,
      rulesDirectory: RULES_DIRECTORY,
      reportModule: REPORT_MODULE,
      commandPath: COMMAND_PATH,
      nodeUrl: options.nodeUrl,
      certificate,
      onShutdownRequest: onStop,
    });
  // Keeping the port keeps old links and open pages working.
  const server = await start(options.port ?? readLastPort() ?? DEFAULT_PORT).catch((error) => {
    if (error instanceof PortTaken && options.port === undefined) return start(0);
    const isStoreHeld = error instanceof Refusal && error.code === 'conflict';
    throw (isStoreHeld && findServerElsewhere(true)) || error;
  });
  const { host, basePath = '', nodeUrl } = options;
  const urlAt = (address: string, scheme = 'http') =>
    `${scheme}://${isIPv6(address) ? `[${address}]` : address}:${server.port}${basePath}`;
  const endpoint: Endpoint = { url: urlAt(LOOPBACK_FOR_ANY[host] ?? host), token };
  const sharedUrl =
    nodeUrl ??
    (LOOPBACK.test(host) ? undefined : urlAt(LOOPBACK_FOR_ANY[host] ? hostname() : host, certificate && 'https'));
  try {
    recordServer({ url: endpoint.url, sharedUrl }, server.port, token);
    if (options.keepDays || options.maxDisk) recordKeeping(keeping);
  } catch (error) {
    await server.close();
    throw error;
  }

  let delivering = deliverLeftovers(endpoint);
  const timer = setInterval(() => {
    keepHome();
    delivering = delivering.then(() => deliverLeftovers(endpoint));
  }, LEFTOVERS_MS);
  const close = async () => {
    clearInterval(timer);
    await server.close();
    forgetServer();
  };
  return { endpoint, close };
}

export async function serve(options: ServeOptions): Promise<void> {
  options.nodeUrl &&= readUrl(options.nodeUrl, '--node-url');
  const { stopped, stop } = whenStopped();
  const { endpoint, close } = await serveHome(options, stop);
  tell(`serving ${HOME} on ${options.host}${options.tlsCert ? '. Other machines must use https' : ''}`);
  print(linkFor(STDOUT, endpoint, '/'));
  await stopped;
  await close();
  process.exit(0);
}
