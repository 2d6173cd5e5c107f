// A scratch folder with a home of its own, and the built command run against it. It knows of no test runner.
import { type SpawnOptions, spawn } from 'node:child_process';
import { chmodSync, chownSync, cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Chart, Job, JobPage } from '@scansion/protocol';
import { Client } from './client.ts';
import { COMMAND, makeScratch, ROOT, removeScratch } from './paths.ts';
import { Run } from './run.ts';

const NOBODY = 65534;
/** With these, a command would reach the developer's own server, cluster or browser. */
const NOT_INHERITED = /^(SCANSION_|SLURM_|BROWSER|DISPLAY|WAYLAND)/;

export interface ServeOptions {
  port?: number | string;
  flags?: string[];
  env?: NodeJS.ProcessEnv;
}

/** Root's checkout and Node may be closed to other users, so the plain user gets copies. */
function installForNobody(directory: string): void {
  for (const path of ['dist', 'package.json', 'node_modules/koffi', 'node_modules/@koromix']) {
    cpSync(join(ROOT, path), join(directory, path), { recursive: true });
  }
  cpSync(process.execPath, join(directory, 'bin/node'));
  chmodSync(directory, 0o755);
  chownSync(directory, NOBODY, NOBODY);
}

export class Place extends Client {
  /** Where programs run. */
  readonly directory = makeScratch();
  home = join(this.directory, 'home');
  command = COMMAND;
  /** Added to the environment of all that is started from now on. */
  env: NodeJS.ProcessEnv = {};
  /** A command that runs all that is started from now on, as another user or in a namespace. */
  prefix: string[] = [];
  /** The last that `serve` started. */
  server: Run | undefined;
  readonly #runs = new Set<Run>();
  #names = 0;

  path = (name: string) => join(this.directory, name);
  read = (name: string) => readFileSync(this.path(name), 'utf8');
  newName = () => `job-${++this.#names}`;

  get url(): string {
    return JSON.parse(this.read('home/server.json')).url;
  }

  get token(): string {
    return this.read('home/token').trim();
  }

  /** In a script, `$S` is the command. */
  get environment(): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
    const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
    return { ...Object.fromEntries(inherited), PATH, SCANSION_HOME: this.home, S: this.command, ...this.env };
  }

  start(program: string, args: string[], { env, ...options }: SpawnOptions = {}): Run {
    const [first = program, ...rest] = [...this.prefix, program, ...args];
    const run = new Run(spawn(first, rest, { cwd: this.directory, env: { ...this.environment, ...env }, ...options }));
    this.#runs.add(run);
    run.exited.then(() => this.#runs.delete(run));
    return run;
  }

  scansion = (args: string[], options?: SpawnOptions) => this.start(this.command, args, options);
  /** The same, for a PATH that may have no Node. */
  scansionOnNode = (args: string[], options?: SpawnOptions) =>
    this.start(process.execPath, [this.command, ...args], options);
  bash = (script: string, options?: SpawnOptions) => this.start('bash', ['-c', script], options);

  /** Starts a job under a new name. */
  job(argv: string[], { flags = [], ...options }: SpawnOptions & { flags?: string[] } = {}) {
    const name = this.newName();
    const run = this.scansion(['run', '--quiet', '--name', name, ...flags, '--', ...argv], options);
    return Object.assign(run, { name, show: () => this.get<Job>(`/jobs/${name}`) });
  }

  /** Runs a script as a user who is not root, against this place's server. */
  asPlainUser(script: string, env: NodeJS.ProcessEnv = {}): Run {
    const remote = { SCANSION_URL: this.url, SCANSION_TOKEN: this.token, SCANSION_HOME: this.path('plain'), ...env };
    if (process.getuid?.() !== 0) return this.bash(script, { env: remote });
    installForNobody(this.directory);
    const PATH = `${this.path('bin')}:/usr/bin:/bin`;
    const own = { PATH, S: this.path('dist/scansion.js'), NODE_EXTRA_CA_CERTS: '', BASH_ENV: '' };
    return this.bash(script, { uid: NOBODY, gid: NOBODY, env: { ...own, ...remote } });
  }

  /** The mean of each bucket of one of the job's series. */
  async series(job: string, metric: string, focus?: string) {
    const query = focus ? `?focus=${encodeURIComponent(focus)}` : '';
    const { series = [] } = await this.get<Partial<Chart>>(`/jobs/${job}/chart${query}`);
    return series.find((each) => each.metric === metric)?.buckets.map(([, , mean]) => mean) ?? [];
  }

  /** Resolves when the server answers. */
  async serve({ port = 0, flags = [], env }: ServeOptions = {}): Promise<Run> {
    const server = this.scansionOnNode(['serve', '--port', String(port), ...flags], { env });
    this.server = server;
    await server.says(/http:\S+\s/);
    return server;
  }

  /** Starts the server on the port that it last had, where its jobs and open pages look for it. */
  serveAgain(): Promise<Run> {
    return this.serve({ port: this.read('home/port').trim() });
  }

  /** Ends the jobs, the server and all else that was started here, and removes the folder. */
  async remove(): Promise<void> {
    const page = await this.get<Partial<JobPage>>('/jobs?state=running').catch(() => undefined);
    for (const { id } of page?.jobs ?? []) await this.post(`/jobs/${id}/cancel`);
    // This finds a server that a job started in the background, too.
    await this.scansion(['stop']).done;
    for (const { child } of this.#runs) child.kill('SIGKILL');
    removeScratch(this.directory);
  }
}
