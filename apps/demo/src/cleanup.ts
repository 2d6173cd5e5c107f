// Removes what a demo has made. It goes by the server and the disk alone, so it can clear up after another process.
import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { identityKey, readIfAlive, signalProcess } from '@scansion/procfs';
import { isActive, isInTouch, type JobSummary } from '@scansion/protocol';
import { until } from './environment.ts';
import { agentDirectory, ask, HOST_NAMES, MARK, readDemoHosts, WORK_DIRECTORY } from './names.ts';
import { isPlaced } from './pool-scenes.ts';
import { listProcesses } from './processes.ts';

const LIMIT_SECONDS = 6;

/** It runs on after Ctrl-C, and looks more often than the story does. */
const CLOCK = { nowSeconds: () => performance.now() / 1000, sleep: (seconds: number) => delay(seconds * 200) };
const ignore = () => {};

export async function readDemoJobs(): Promise<JobSummary[]> {
  const { jobs } = await ask('GET', ['jobs'], { search: `${MARK}=yes` });
  return jobs.filter(({ labels }) => labels[MARK] === 'yes');
}

async function endJob({ id }: JobSummary): Promise<void> {
  const read = () => ask('GET', ['jobs', id]);
  // A job that is cancelled on its way to a host may still start, and report after its record has been removed.
  await until(CLOCK, LIMIT_SECONDS, read, (job) => job.state !== 'queued' || !isPlaced(job));
  await ask('POST', ['jobs', id, 'cancel']);
  await until(CLOCK, LIMIT_SECONDS, read, (job) => !isActive(job));
}

export async function endJobs(): Promise<void> {
  await Promise.allSettled((await readDemoJobs()).filter(isActive).map(endJob));
}

export async function removeJobs(): Promise<void> {
  await ask('POST', ['jobs', 'remove'], { labels: { [MARK]: 'yes' } }).catch(ignore);
}

async function endProcesses(): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    // Listed each time, since an agent may launch a job until it has gone.
    const processes = new Map(listProcesses().map((identity) => [identityKey(identity), identity]));
    const signalled = [...processes.values()].filter((identity) => signalProcess(identity, signal));
    const countLiving = async () => signalled.filter(readIfAlive).length;
    await until(CLOCK, LIMIT_SECONDS, countLiving, (count) => count === 0);
  }
}

async function forgetHosts(): Promise<void> {
  for (const { name } of await until(CLOCK, 2, readDemoHosts, (hosts) => !hosts.some(isInTouch))) {
    await ask('DELETE', ['hosts', name]).catch(ignore);
  }
}

/** What needs a server that is away is left for the next demo. */
export async function removeAll(): Promise<void> {
  await endJobs().catch(ignore);
  await endProcesses();
  await removeJobs().then(forgetHosts).catch(ignore);
  for (const directory of [WORK_DIRECTORY, ...HOST_NAMES.map(agentDirectory)]) {
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
