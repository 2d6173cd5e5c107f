// A server in a home of its own, and timed runs against it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { readStat } from '@scansion/procfs';
import { parse } from 'csv-parse/sync';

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

export async function withHome<Result>(work: (home: string) => Promise<Result>): Promise<Result> {
  const home = mkdtempSync(join(tmpdir(), 'scansion-bench-'));
  return work(home).finally(() => rmSync(home, { recursive: true, force: true }));
}

/** Starts the server of this home, on the port that it last had. Resolves when it answers. */
export async function startRig(home: string): Promise<Rig & { stop(signal?: NodeJS.Signals): Promise<void> }> {
  // Extra certificates slow every start of Node, which would flatter a ratio to `node -e 0`.
  const env = {
    ...process.env,
    SCANSION_HOME: home,
    SCANSION_URL: '',
    SCANSION_TOKEN: '',
    NODE_EXTRA_CA_CERTS: undefined,
  };
  const flags = existsSync(join(home, 'port')) ? [] : ['--port', '0'];
  const server = spawn(process.execPath, [...SCANSION.slice(1), 'serve', ...flags], { env });
  const exited = once(server, 'close');
  let log = '';
  server.stderr.on('data', (text) => {
    log = (log + text).slice(-2000);
  });
  await Promise.race([once(server.stdout, 'data'), exited]);
  if (server.exitCode !== null) throw new Error(`The server did not start: ${log}`);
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
  const run = async ([program = '', ...args]: string[]) => {
    const startedAt = performance.now();
    const { stdout } = await promisify(execFile)(program, args, { env });
    return { seconds: (performance.now() - startedAt) / 1000, stdout };
  };
  const stop = async (signal?: NodeJS.Signals) => {
    server.kill(signal);
    await exited;
  };
  return { serverPid: server.pid ?? 0, directory: home, env, url, token, get: call, post: call, run, stop };
}

export async function withServerIn<Result>(home: string, measure: (rig: Rig) => Promise<Result>): Promise<Result> {
  const rig = await startRig(home);
  return measure(rig).finally(() => rig.stop());
}

export function withServer<Result>(measure: (rig: Rig) => Promise<Result>): Promise<Result> {
  return withHome((home) => withServerIn(home, measure));
}

export function statusOf(pid: number, field: string): string {
  return new RegExp(`^${field}:\\s*(\\S+)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? '';
}

export const peakMemoryOf = (pid: number) => Number(statusOf(pid, 'VmHWM')) * 1024;

/** A line for each sample of the job. */
export async function exportedRows({ url, token }: Rig, job: string): Promise<Record<string, string>[]> {
  const answer = await fetch(`${url}/api/v1/jobs/${job}/export.csv`, { headers: { authorization: `Bearer ${token}` } });
  return parse(await answer.text(), { columns: true });
}

/** The share of one core that a process takes during the work. */
export async function coreShareOf<Result>(pid: number, work: () => Promise<Result>) {
  const cpuSeconds = () => readStat(pid)?.cpuSeconds ?? 0;
  const [before, startMs] = [cpuSeconds(), performance.now()];
  const result = await work();
  return { share: (cpuSeconds() - before) / ((performance.now() - startMs) / 1000), result };
}
