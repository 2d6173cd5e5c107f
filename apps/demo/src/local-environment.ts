// The story's environment on this machine: real agents, load and jobs, seen through the server's API.
import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { LaunchFiles } from '@scansion/agent/records';
import { RESERVED_LABEL } from '@scansion/protocol';
import { readCpus } from '@scansion/starter/system';
import { endJobs, readDemoJobs } from './cleanup.ts';
import { type DemoJob, type Environment, Stopped, until } from './environment.ts';
import { prepare } from './jobs.ts';
import { ask, HOST_NAMES, launchesDirectory, MARK, readDemoHosts, WORK_DIRECTORY } from './names.ts';
import { isRunning, startCommand } from './processes.ts';

const STARTING_SECONDS = 20;
/** An agent would keep each launch's claim for a month. */
const KEEP_CLAIMS_MS = 600_000;

export function makeLocalEnvironment(stop: AbortSignal, show: Environment['show']): Environment {
  const cpus = readCpus([process.pid]).slice(-HOST_NAMES.length);
  const names = HOST_NAMES.slice(0, cpus.length);
  const cpuOf = (host: string) => String(cpus[names.indexOf(host)]);
  const agents = new Map<string, ChildProcess>();
  let load: ChildProcess | undefined;

  const unlessStopped =
    <Input extends unknown[], Result>(work: (...input: Input) => Promise<Result>) =>
    async (...input: Input) => {
      if (stop.aborted) throw new Stopped();
      const result = await work(...input).catch((error) => Promise.reject(stop.aborted ? new Stopped() : error));
      if (stop.aborted) throw new Stopped();
      return result;
    };
  const clock = {
    nowSeconds: () => performance.now() / 1000,
    sleep: unlessStopped((seconds: number) => delay(seconds * 1000, undefined, { signal: stop })),
  };

  function startAgents(): string[] {
    for (const name of names) {
      if (existsSync(launchesDirectory(name))) LaunchFiles.prune(launchesDirectory(name), () => false, KEEP_CLAIMS_MS);
      if (isRunning(agents.get(name))) continue;
      const words = ['agent', '--name', name, '--cpus', cpuOf(name), '--label', `${RESERVED_LABEL}=${MARK}`];
      agents.set(name, startCommand(words));
    }
    return names;
  }

  async function submit(work: DemoJob): Promise<string> {
    const require = `labels.${RESERVED_LABEL} == "${MARK}"`;
    const job = { ...prepare(work), directory: WORK_DIRECTORY, labels: { [MARK]: 'yes' }, require };
    return String((await ask('POST', ['jobs'], { job })).id);
  }

  async function run(work: DemoJob): Promise<string> {
    const { name, command, auto, runFlags = [] } = prepare(work);
    const known = new Set((await readDemoJobs()).map(({ id }) => id));
    const flags = ['--quiet', '--log', '--label', `${MARK}=yes`, '--name', name, ...(auto ? ['--auto'] : [])];
    const starter = startCommand(['run', ...flags, ...runFlags, '--', ...command], WORK_DIRECTORY);
    const find = async () => (await readDemoJobs()).find((job) => job.name === name && !known.has(job.id));
    const job = await until(clock, STARTING_SECONDS, find, Boolean);
    if (job) return job.id;
    starter.kill();
    throw new Error(`${name} did not start in time.`);
  }

  return {
    ...clock,
    show,
    startAgents,
    hosts: unlessStopped(readDemoHosts),
    startLoad(host) {
      load = startCommand(['demo-load', cpuOf(host)]);
    },
    stopLoad: () => void load?.kill(),
    submit: unlessStopped(submit),
    run: unlessStopped(run),
    job: unlessStopped((id) => ask('GET', ['jobs', id])),
    needs: unlessStopped((id) => ask('GET', ['jobs', id, 'needs'])),
    apply: unlessStopped(async (id, { knob, to, id: recommendation }) => {
      await ask('POST', ['jobs', id, 'actions'], { knob, value: to, recommendation });
    }),
    endJobs: unlessStopped(endJobs),
  };
}
