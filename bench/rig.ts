// A server in a home of its own, and timed runs against it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { readStat } from '@scansion/procfs';

export const SCANSION = [process.execPath, resolve('dist/scansion.js')];

export interface Rig {
  serverPid: number;
  /** For a benchmark's files. It is removed afterwards. */
  directory: string;
  env: NodeJS.ProcessEnv;
  url: string;
  token: string;
  get<Result>(path: string): Promise<Result>;
  post<Result>(path: string, body: object): Promise<Result>;
  run(argv: string[]): Promise<{ seconds: number; stdout: string }>;
}

export async function withServer<Result>(measure: (rig: Rig) => Promise<Result>): Promise<Result> {
  const home = mkdtempSync(join(tmpdir(), 'scansion-bench-'));
  // Extra certificates slow every start of Node, which would flatter a ratio to `node -e 0`.
  const env = {
    ...process.env,
    SCANSION_HOME: home,
    SCANSION_URL: '',
    SCANSION_TOKEN: '',
    NODE_EXTRA_CA_CERTS: undefined,
  };
  const server = spawn(process.execPath, [...SCANSION.slice(1), 'serve', '--port', '0'], { env });
  const exited = once(server, 'exit');
  const run = async ([program = '', ...args]: string[]) => {
    const startedAt = performance.now();
    const { stdout } = await promisify(execFile)(program, args, { env });
    return { seconds: (performance.now() - startedAt) / 1000, stdout };
  };
  try {
    await Promise.race([once(server.stdout, 'data'), exited]);
    if (server.exitCode !== null) throw new Error(`The server did not start: ${server.stderr.read()}`);
    const [port, token = ''] = ['port', 'token'].map((name) => readFileSync(join(home, name), 'utf8').trim());
    const url = `http://127.0.0.1:${port}`;
    const call = async <Answer>(path: string, body?: object) => {
      const request = {
        method: body ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify(body),
      };
      return (await (await fetch(`${url}/api/v1${path}`, request)).json()) as Answer;
    };
    return await measure({ serverPid: server.pid ?? 0, directory: home, env, url, token, get: call, post: call, run });
  } finally {
    server.kill();
    await exited;
    rmSync(home, { recursive: true, force: true });
  }
}

/** The share of one core that a process takes during the work. */
export async function coreShareOf<Result>(pid: number, work: () => Promise<Result>) {
  const cpuSeconds = () => readStat(pid)?.cpuSeconds ?? 0;
  const [before, startMs] = [cpuSeconds(), performance.now()];
  const result = await work();
  return { share: (cpuSeconds() - before) / ((performance.now() - startMs) / 1000), result };
}
