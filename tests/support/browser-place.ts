// A place whose server and jobs come with links that sign a browser in.
import type { Host, Job } from '@scansion/protocol';
import { hashToken, LINK_SECONDS, makeTicket } from '@scansion/protocol/ticket';
import { Place, type ServeOptions } from './place.ts';
import type { Run } from './run.ts';

const CANCEL_MS = 30_000;

type LinkedJob = Run & { id: string; link: string };

export class BrowserPlace extends Place {
  link = '';
  readonly #jobs: LinkedJob[] = [];
  readonly #agents: Run[] = [];

  /** Without the base path, and known while the server is down. */
  override get url(): string {
    return new URL(this.link).origin;
  }

  /** As a terminal would show it. What is printed to a pipe has no ticket. */
  #signed(link: string): string {
    return `${link}?token=${makeTicket(hashToken(this.token), Date.now() / 1000 + LINK_SECONDS)}`;
  }

  override async serve(options?: ServeOptions): Promise<Run> {
    const server = await super.serve(options);
    this.link = this.#signed(server.stdout.trim());
    server.child.stderr?.pipe(process.stderr, { end: false });
    return server;
  }

  async stop(): Promise<void> {
    await this.output('stop');
    await this.server?.exited;
  }

  /** A frozen server closes nothing and answers nothing, like one at the end of a pulled cable. */
  signalServer(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.server?.child.kill(signal);
  }

  /** Runs a command to its end, and gives what it printed. */
  output(...words: string[]): Promise<string> {
    return this.scansion(words).output();
  }

  async show(id: string): Promise<Job> {
    return JSON.parse(await this.output('show', id, '--json'));
  }

  run(argv: string[], flags: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<LinkedJob> {
    return this.#watch(['run', ...flags, '--', ...argv], env);
  }

  attach(pid: number): Promise<LinkedJob> {
    return this.#watch(['attach', String(pid)], {});
  }

  async #watch(words: string[], env: NodeJS.ProcessEnv): Promise<LinkedJob> {
    const starter = this.scansionOnNode(words, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    const link = this.#signed(await starter.says(/(?<=watch job \S+ at )http:\S+(?=\s)/, 'stderr'));
    const job = Object.assign(starter, { link, id: new URL(link).pathname.split('/').at(-1) ?? '' });
    this.#jobs.push(job);
    return job;
  }

  /** An agent that offers one CPU and runs on it, whatever CPUs this process is held to. */
  agent(name: string, cpu: number, env: NodeJS.ProcessEnv = {}): Run {
    const words = [this.command, 'agent', '--name', name, '--cpus', String(cpu), '--memory', '1G'];
    const agent = this.start('taskset', ['-c', String(cpu), ...words], { env, stdio: 'ignore' });
    this.#agents.push(agent);
    return agent;
  }

  /** A submitted job outlives its agent, so it is ended through the server. */
  async #endPool(): Promise<void> {
    if (this.#agents.length === 0) return;
    for (const { child } of this.#agents) child.kill();
    await Promise.all(this.#agents.map(({ exited }) => exited));
    const { hosts } = await this.get<{ hosts: Host[] }>('/hosts');
    for (const { id } of hosts.flatMap(({ jobs }) => jobs)) {
      await this.post(`/jobs/${id}/cancel`);
      await this.scansion(['wait', id]).done;
    }
  }

  /** These jobs are made to outlast their tests, and some take a while to cancel, so each is waited for. */
  override async remove(): Promise<void> {
    const { exitCode, signalCode } = this.server?.child ?? {};
    if (exitCode || signalCode) console.warn(`The server ended with ${exitCode ?? signalCode}.`);
    this.env = {};
    this.signalServer('SIGCONT');
    for (const { id, child, exited } of this.#jobs.filter(({ isRunning }) => isRunning)) {
      child.kill('SIGCONT');
      const overdue = setTimeout(() => {
        console.warn(`Job ${id} was still there ${CANCEL_MS} ms after it was cancelled.`);
        child.kill();
      }, CANCEL_MS);
      await this.output('cancel', id).catch(() => child.kill());
      await exited;
      clearTimeout(overdue);
    }
    await this.#endPool().catch(console.warn);
    await super.remove();
  }
}
