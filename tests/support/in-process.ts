// A real server in the test's own process, for tests that play its clients or open its store. It ends with the test.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { type Hello, type Job, type Role, STARTERS_NAMESPACE, VIEWERS_NAMESPACE } from '@scansion/protocol';
import { io, type ManagerOptions, type Socket, type SocketOptions } from 'socket.io-client';
import { onTestFinished } from 'vitest';
import { type RunningServer, type ServerOptions, startServer } from '../../apps/server/src/index.ts';
import { Client } from './client.ts';
import { COMMAND, ROOT } from './paths.ts';
import { TestStarter } from './test-starter.ts';
import { TestViewer } from './test-viewer.ts';
import { scratchFolder } from './vitest.ts';

export const TOKEN = 'the-operator-token';

export function makeOptions(changes: Partial<ServerOptions> = {}): ServerOptions {
  const directory = scratchFolder({ onTestFinished });
  const webDirectory = join(directory, '.nvm', 'web');
  mkdirSync(webDirectory, { recursive: true });
  writeFileSync(join(webDirectory, 'index.html'), '<title>Dashboard</title>');
  writeFileSync(join(webDirectory, 'app.js'), 'start()');
  return {
    home: join(directory, 'home'),
    port: 0,
    host: '127.0.0.1',
    allowedHosts: [],
    operatorToken: TOKEN,
    keeping: { days: 30, mostBytes: 2 ** 33 },
    version: '1.0.0',
    webDirectory,
    rulesDirectory: join(ROOT, 'packages/analysis/rules'),
    commandPath: COMMAND,
    reportModule: join(ROOT, 'dist/report.js'),
    onShutdownRequest: () => {},
    ...changes,
  };
}

/** The options of a home that holds a store as a release wrote it, of which nothing is too old to keep. */
export function withStoreOfFormat(format: number): ServerOptions {
  const options = makeOptions({ keeping: { days: 1e6, mostBytes: 2 ** 33 } });
  mkdirSync(options.home);
  const stored = gunzipSync(readFileSync(join(ROOT, `tests/server/formats/${format}.duckdb.gz`)));
  writeFileSync(join(options.home, 'scansion.duckdb'), stored);
  return options;
}

export async function serve(options = makeOptions()): Promise<TestServer> {
  const running = await startServer(options);
  onTestFinished(() => running.close());
  return new TestServer(options, running);
}

export class TestServer extends Client {
  readonly options: ServerOptions;
  readonly running: RunningServer;
  readonly url: string;
  readonly token = TOKEN;

  constructor(options: ServerOptions, running: RunningServer) {
    super();
    this.options = options;
    this.running = running;
    this.url = `http://127.0.0.1:${running.port}`;
  }

  async restart(): Promise<TestServer> {
    await this.running.close();
    return serve(this.options);
  }

  /** These tests know what the server holds, so a refusal is a failure. */
  override async get<Body>(path: string): Promise<Body> {
    const { status, body } = await this.call<Body>(`GET ${path}`);
    if (status !== 200) throw new Error(JSON.stringify(body));
    return body;
  }

  job(idOrName = 'j1'): Promise<Job> {
    return this.get<Job>(`/jobs/${encodeURIComponent(idOrName)}`);
  }

  async newToken(role: Role, name: string = role): Promise<string> {
    return (await this.call<{ token: string }>('POST /tokens', { name, role })).body.token;
  }

  dial(namespace: string, options: Partial<ManagerOptions & SocketOptions> = {}): Socket {
    const defaults = { auth: { token: TOKEN }, transports: ['websocket'], forceNew: true, reconnection: false };
    const socket = io(this.url + namespace, { ...defaults, ...options });
    onTestFinished(() => void socket.close());
    return socket;
  }

  async starter(hello: Partial<Hello> = {}, token = TOKEN): Promise<TestStarter> {
    const starter = new TestStarter(await connected(this.dial(STARTERS_NAMESPACE, { auth: { token } })));
    await starter.hello(hello);
    return starter;
  }

  viewer(token = TOKEN): TestViewer {
    return new TestViewer(this.dial(VIEWERS_NAMESPACE, { auth: { token } }));
  }
}

export function connected(socket: Socket): Promise<Socket> {
  return new Promise((resolve, reject) => socket.once('connect', () => resolve(socket)).once('connect_error', reject));
}
