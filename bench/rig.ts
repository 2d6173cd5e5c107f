// The tests' place, with timed runs and the server's costs.
import { mkdirSync } from 'node:fs';
import { readStat } from '@scansion/procfs';
import { parse } from 'csv-parse/sync';
import { COMMAND, ROOT } from '../tests/support/paths.ts';
import { Place } from '../tests/support/place.ts';
import { statusOf } from '../tests/support/processes.ts';

export const SCANSION = [process.execPath, COMMAND];

export class Rig extends Place {
  // Extra certificates slow every start of Node, which would flatter a ratio to `node -e 0`.
  override env: NodeJS.ProcessEnv = { NODE_EXTRA_CA_CERTS: undefined };

  get serverPid(): number {
    return this.server?.pid ?? 0;
  }

  /** Runs a program in the checkout. Throws if it fails. */
  async run([program = '', ...args]: string[]): Promise<{ seconds: number; stdout: string }> {
    const startMs = performance.now();
    const stdout = await this.start(program, args, { cwd: ROOT }).output();
    return { seconds: (performance.now() - startMs) / 1000, stdout };
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    this.server?.child.kill(signal);
    await this.server?.done;
  }

  async whileServing<Result>(measure: () => Promise<Result>): Promise<Result> {
    await this.serve();
    return measure().finally(() => this.stop());
  }
}

/** With an empty home, and no server yet. */
export async function withRig<Result>(work: (rig: Rig) => Promise<Result>): Promise<Result> {
  const rig = new Rig();
  mkdirSync(rig.home, { mode: 0o700 });
  return work(rig).finally(() => rig.remove());
}

export function withServer<Result>(measure: (rig: Rig) => Promise<Result>): Promise<Result> {
  return withRig((rig) => rig.whileServing(() => measure(rig)));
}

export const peakMemoryOf = (pid: number) => Number(statusOf(pid, 'VmHWM')) * 1024;

/** A line for each sample of the job. */
export async function exportedRows(rig: Rig, job: string): Promise<Record<string, string>[]> {
  return parse(await (await rig.request(`GET /jobs/${job}/export.csv`)).text(), { columns: true });
}

/** The share of one core that a process takes during the work. */
export async function coreShareOf<Result>(pid: number, work: () => Promise<Result>) {
  const cpuSeconds = () => readStat(pid)?.cpuSeconds ?? 0;
  const [before, startMs] = [cpuSeconds(), performance.now()];
  const result = await work();
  return { share: (cpuSeconds() - before) / ((performance.now() - startMs) / 1000), result };
}
