// Runs the built command against a home of its own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, vi } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MiB = 1024 * 1024;
/** The knob that every job has, which comes last. */
export const AFFINITY = { name: 'affinity' };
const NOBODY = 65534;

/** Skips the test if a system program is missing, or fails it under CI. */
export function need(context, program, debianPackage = program) {
  if (spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0) return;
  const message = `${program} is missing: install the package ${debianPackage}`;
  if (process.env.CI) throw new Error(message);
  context.skip(message);
}

/** Matches findings that include this one. On a busy machine, any job may be starved as well. */
export const among = (id, focus = expect.any(String)) =>
  expect.arrayContaining([expect.objectContaining({ id, focus })]);

export function isAlive(pid) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Root's checkout and Node may be closed to other users, so the plain user gets copies. */
function installForNobody(directory) {
  cpSync(join(ROOT, 'dist'), join(directory, 'dist'), { recursive: true });
  for (const path of ['package.json', 'node_modules/koffi', 'node_modules/@koromix']) {
    cpSync(join(ROOT, path), join(directory, path), { recursive: true });
  }
  cpSync(process.execPath, join(directory, 'bin/node'));
  chmodSync(directory, 0o755);
  chownSync(directory, NOBODY, NOBODY);
}

class Place {
  directory = mkdtempSync(join(tmpdir(), 'scansion-test-'));
  home = join(this.directory, 'home');
  command = join(ROOT, 'dist/scansion.js');
  #children = new Set();
  #names = 0;

  path = (name) => join(this.directory, name);
  read = (name) => readFileSync(this.path(name), 'utf8');
  newName = () => `job-${++this.#names}`;

  get url() {
    return JSON.parse(this.read('home/server.json')).url;
  }

  get token() {
    return this.read('home/token').trim();
  }

  start(program, args, { env = {}, ...options } = {}) {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(SCANSION_|SLURM_|BROWSER|DISPLAY|WAYLAND)/.test(name),
    );
    const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
    const child = spawn(program, args, {
      cwd: this.directory,
      env: { ...Object.fromEntries(inherited), PATH, SCANSION_HOME: this.home, S: this.command, ...env },
      ...options,
    });
    const run = { child, pid: child.pid, stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name]?.setEncoding('utf8').on('data', (text) => (run[name] += text));
    this.#children.add(child);
    run.exited = once(child, 'exit').then(() => this.#children.delete(child));
    run.done = once(child, 'close').then(([code, signal]) => ({
      code,
      signal,
      stdout: run.stdout,
      stderr: run.stderr,
    }));
    run.says = (text) => vi.waitFor(() => expect(run.stdout).toContain(text), { timeout: 45_000, interval: 20 });
    return run;
  }

  scansion = (args, options) => this.start(this.command, args, options);
  bash = (script, options) => this.start('bash', ['-c', script], options);

  /** Starts a job under a new name. */
  job(argv, { flags = [], ...options } = {}) {
    const name = this.newName();
    const run = this.scansion(['run', '--quiet', '--name', name, ...flags, '--', ...argv], options);
    return Object.assign(run, { name, show: () => this.get(`/jobs/${name}`) });
  }

  /** Runs a script as a user who is not root, with `$S` the command, against this place's server. */
  asPlainUser(script, env = {}) {
    const remote = { SCANSION_URL: this.url, SCANSION_TOKEN: this.token, SCANSION_HOME: this.path('plain'), ...env };
    if (process.getuid() !== 0) return this.bash(script, { env: remote });
    installForNobody(this.directory);
    const PATH = `${this.path('bin')}:/usr/bin:/bin`;
    const own = { PATH, S: this.path('dist/scansion.js'), NODE_EXTRA_CA_CERTS: '', BASH_ENV: '' };
    return this.bash(script, { uid: NOBODY, gid: NOBODY, env: { ...own, ...remote } });
  }

  async get(path, method = 'GET') {
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}` },
    });
    return response.json();
  }

  /** The mean of each bucket of one of the job's series. */
  async series(job, metric, focus) {
    const { series = [] } = await this.get(`/jobs/${job}/chart${focus ? `?focus=${encodeURIComponent(focus)}` : ''}`);
    return series.find((each) => each.metric === metric)?.buckets.map(([, , mean]) => mean) ?? [];
  }

  async serve(port = 0) {
    const server = this.scansion(['serve', '--port', String(port)]);
    await server.says('http://');
    return server;
  }

  async remove() {
    const { jobs = [] } = await this.get('/jobs?state=running').catch(() => ({}));
    for (const { id } of jobs) await this.get(`/jobs/${id}/cancel`, 'POST');
    await this.scansion(['stop']).done;
    for (const child of this.#children) child.kill('SIGKILL');
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** One place with a running server, for all the tests of a file. */
export function servedPlace() {
  const place = new Place();
  beforeAll(() => place.serve());
  afterAll(() => place.remove());
  return place;
}

export function emptyPlace(context) {
  const place = new Place();
  context.onTestFinished(() => place.remove());
  return place;
}
