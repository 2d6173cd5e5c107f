// A real server on a temporary home, with clients that play starters and browsers. All of it ends with the test.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type Command,
  type Frame,
  type Hello,
  type Job,
  type Reply,
  type Role,
  STARTERS_NAMESPACE,
  type Topic,
  unwrap,
  VIEWERS_NAMESPACE,
  type ViewerFrame,
} from '@scansion/protocol';
import { io, type ManagerOptions, type Socket, type SocketOptions } from 'socket.io-client';
import { onTestFinished } from 'vitest';
import { type RunningServer, type ServerOptions, startServer } from '../../apps/server/src/index.ts';

export const TOKEN = 'the-operator-token';

export function makeOptions(changes: Partial<ServerOptions> = {}): ServerOptions {
  const directory = mkdtempSync(join(tmpdir(), 'scansion-server-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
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
    rulesDirectory: fileURLToPath(new URL('../../packages/analysis/rules', import.meta.url)),
    commandPath: fileURLToPath(new URL('../../dist/scansion.js', import.meta.url)),
    reportModule: fileURLToPath(new URL('../../dist/report.js', import.meta.url)),
    onShutdownRequest: () => {},
    ...changes,
  };
}

export async function serve(options = makeOptions()): Promise<TestServer> {
  const running = await startServer(options);
  onTestFinished(() => running.close());
  return new TestServer(options, running);
}

export class TestServer {
  readonly options: ServerOptions;
  readonly running: RunningServer;
  readonly url: string;

  constructor(options: ServerOptions, running: RunningServer) {
    this.options = options;
    this.running = running;
    this.url = `http://127.0.0.1:${running.port}`;
  }

  async restart(): Promise<TestServer> {
    await this.running.close();
    return serve(this.options);
  }

  async call<Body = { error: { code: string; message: string } }>(route: string, body?: unknown, token = TOKEN) {
    const [method, path] = route.split(' ');
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    return { status: response.status, body: (await response.json()) as Body };
  }

  async get<Body>(path: string): Promise<Body> {
    const { status, body } = await this.call<Body>(`GET ${path}`);
    if (status !== 200) throw new Error(JSON.stringify(body));
    return body;
  }

  job(idOrName = 'j1'): Promise<Job> {
    return this.get<Job>(`/jobs/${encodeURIComponent(idOrName)}`);
  }

  async token(role: Role, name: string = role): Promise<string> {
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

export class TestStarter {
  readonly socket: Socket;
  readonly commands: Command[] = [];
  /** How it answers a command. Null for not at all. */
  reply: Reply | null = { ok: true };
  lastSeq = 0;
  nowSeconds = 0;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.on('command', (command: Command, answer: (reply: Reply) => void) => {
      this.commands.push(command);
      if (this.reply) answer(this.reply);
    });
  }

  async hello(changes: Partial<Hello>): Promise<void> {
    const job = { job: 'j1', starter: 's1', name: 'squeeze', command: ['xargs', 'xz'], labels: {}, directory: '/data' };
    const hello = { ...job, user: 'ada', host: 'box', capturesOutput: true, protocol: 1, nowSeconds: 0, live: true };
    this.lastSeq = unwrap<{ lastSeq: number }>(
      await this.socket.emitWithAck('hello', { ...hello, ...changes }),
    ).lastSeq;
  }

  async sendLines(lines: string[]): Promise<{ lastSeq: number; refused: string[] }> {
    const batch = { nowSeconds: this.nowSeconds, lines };
    const reply = unwrap<{ lastSeq: number; refused: string[] }>(await this.socket.emitWithAck('frames', batch));
    this.lastSeq = reply.lastSeq;
    return reply;
  }

  /** Numbers the frames that have no `seq`. */
  send(...frames: (Omit<Frame, 'seq'> & { seq?: number })[]) {
    this.nowSeconds = frames.at(-1)?.atSeconds ?? this.nowSeconds;
    return this.sendLines(frames.map((frame, index) => JSON.stringify({ seq: this.lastSeq + index + 1, ...frame })));
  }

  end(atSeconds: number, exitCode: number | null = 0, cancelled = false) {
    return this.send({ atSeconds, end: { exitCode, cancelled } });
  }
}

export class TestViewer {
  readonly socket: Socket;
  readonly frames: ViewerFrame[] = [];
  /** While this is a list, acknowledgements are held back in it. */
  held: (() => void)[] | undefined;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.on('frame', (frame: ViewerFrame, acknowledge: () => void) => {
      this.frames.push(frame);
      if (this.held) this.held.push(acknowledge);
      else acknowledge();
    });
  }

  watch(key: string, topic: Partial<Topic>): void {
    this.socket.emit('watch', key, topic);
  }

  /** The data, or else the error, of each update of this key so far. */
  updates<Data>(key: string): Data[] {
    const replies = this.frames.flatMap((frame) => frame.updates.filter((update) => update.key === key));
    return replies.map(({ reply }) => (reply.ok ? reply.data : reply.error) as Data);
  }
}
