// The built command, with a home of its own. Everything that it starts is ended by `dispose`.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Host, Job } from '@scansion/protocol';
import { hashToken, LINK_SECONDS, makeTicket } from '@scansion/protocol/ticket';

const COMMAND = fileURLToPath(new URL('../../../dist/scansion.js', import.meta.url));

export interface StartedJob {
  id: string;
  /** As a terminal would show it: it signs the browser in. */
  link: string;
  starter: ChildProcess;
  exited: Promise<unknown>;
}

export interface StartedAgent {
  process: ChildProcess;
  exited: Promise<unknown>;
}

function printedLink(child: ChildProcess, stream: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    let printed = '';
    let complaints = '';
    child.stderr?.on('data', (chunk) => {
      complaints += chunk;
    });
    stream.on('data', (chunk) => {
      printed += chunk;
      const link = printed.match(/(?:^|watch job \S+ at )(http:\/\/\S+)\s/m)?.[1];
      if (link) resolve(link);
    });
    child.on('close', () => reject(new Error(`No link was printed. ${complaints}`)));
  });
}

export class Scansion {
  readonly #root = mkdtempSync(join(tmpdir(), 'scansion-'));
  readonly #home = join(this.#root, 'home');
  readonly #jobs: StartedJob[] = [];
  readonly #agents: StartedAgent[] = [];
  #server: { process: ChildProcess; exited: Promise<unknown> } | undefined;
  /** Where jobs run. */
  readonly directory = join(this.#root, 'work');
  link = '';
  /** Added to the environment of all that is started from now on. */
  env: NodeJS.ProcessEnv = {};

  constructor() {
    mkdirSync(this.directory);
  }

  get #options() {
    const env = { ...process.env, SCANSION_HOME: this.#home, SCANSION_URL: undefined, SCANSION_TOKEN: undefined };
    return { env: { ...env, ...this.env }, cwd: this.directory };
  }

  get url(): string {
    return new URL(this.link).origin;
  }

  get token(): string {
    return readFileSync(join(this.#home, 'token'), 'utf8').trim();
  }

  /** What is printed to a pipe has no ticket. */
  #signed(link: string): string {
    return `${link}?token=${makeTicket(hashToken(this.token), Date.now() / 1000 + LINK_SECONDS)}`;
  }

  /** On any free port the first time, and on the same one after that. */
  async serve(...flags: string[]): Promise<void> {
    const port = this.link ? new URL(this.link).port : '0';
    const server = spawn(process.execPath, [COMMAND, 'serve', '--port', port, ...flags], {
      ...this.#options,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.#server = { process: server, exited: once(server, 'exit') };
    this.link = this.#signed(await printedLink(server, server.stdout));
    server.stderr.pipe(process.stderr, { end: false });
    server.on('exit', (code, signal) => code !== 0 && console.warn(`The server ended with ${code ?? signal}.`));
  }

  async stop(): Promise<void> {
    await this.command('stop');
    await this.#server?.exited;
  }

  /** A frozen server closes nothing and answers nothing, like one at the end of a pulled cable. */
  signalServer(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.#server?.process.kill(signal);
  }

  /** Runs a command to its end, and gives what it printed. */
  async command(...words: string[]): Promise<string> {
    return (await promisify(execFile)(process.execPath, [COMMAND, ...words], this.#options)).stdout;
  }

  async show(id: string): Promise<Job> {
    return JSON.parse(await this.command('show', id, '--json'));
  }

  /** Much quicker than a command. With a body it posts. */
  async call<Answer>(path: string, body?: object): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.token}` };
    const init = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
    return (await fetch(`${this.url}/api/v1${path}`, init)).json();
  }

  run(argv: string[], options: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<StartedJob> {
    return this.#watch(['run', ...options, '--', ...argv], env);
  }

  attach(pid: number): Promise<StartedJob> {
    return this.#watch(['attach', String(pid)], {});
  }

  /** An agent that offers one CPU and runs on it, whatever CPUs this process is held to. */
  agent(name: string, cpu: number, env: NodeJS.ProcessEnv = {}): StartedAgent {
    const words = [COMMAND, 'agent', '--name', name, '--cpus', String(cpu), '--memory', '1G'];
    const child = spawn('taskset', ['-c', String(cpu), process.execPath, ...words], {
      ...this.#options,
      env: { ...this.#options.env, ...env },
      stdio: 'ignore',
    });
    const agent = { process: child, exited: once(child, 'exit') };
    this.#agents.push(agent);
    return agent;
  }

  /** A submitted job outlives its agent, so it is ended through the server. */
  async #endPool(): Promise<void> {
    if (this.#agents.length === 0) return;
    for (const agent of this.#agents) agent.process.kill();
    await Promise.all(this.#agents.map(({ exited }) => exited));
    const hosts: Host[] = JSON.parse(await this.command('hosts', '--json'));
    for (const { id } of hosts.flatMap(({ jobs }) => jobs)) {
      await this.command('cancel', id);
      await this.command('wait', id).catch(() => {});
    }
  }

  async #watch(words: string[], env: NodeJS.ProcessEnv): Promise<StartedJob> {
    const starter = spawn(process.execPath, [COMMAND, ...words], {
      ...this.#options,
      env: { ...this.#options.env, ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const job = { id: '', link: '', starter, exited: once(starter, 'exit') };
    this.#jobs.push(job);
    job.link = this.#signed(await printedLink(starter, starter.stderr));
    job.id = new URL(job.link).pathname.split('/').at(-1) ?? '';
    return job;
  }

  async dispose(): Promise<void> {
    this.signalServer('SIGCONT');
    const running = this.#jobs.filter(({ starter }) => starter.exitCode === null && starter.signalCode === null);
    for (const { id, starter, exited } of running) {
      starter.kill('SIGCONT');
      await this.command('cancel', id).catch(() => starter.kill());
      await exited;
    }
    await this.#endPool().catch(console.warn);
    this.#server?.process.kill();
    await this.#server?.exited;
    rmSync(this.#root, { recursive: true, force: true });
  }
}
