// Runs a sweep's runs through a launcher. They all go to one host, since only like hosts can be compared.
import { call, getJob } from '@scansion/client/api';
import { CLUSTERS, HOME_DOMAIN, isActive, isCluster, type Job, LIMITS, type SubmitRequest } from '@scansion/protocol';
import type { Run } from '../child-run.ts';
import { follow } from '../follow.ts';
import { pathsToSend, sendFiles } from '../job-files.ts';
import { fill, type Values } from './settings.ts';

export interface Placing {
  on: string;
  cores?: number;
  gpus?: number;
  nodes?: number;
  /** It may hold a {NAME}. */
  tasks?: string;
  send?: string[];
}

export interface SweptRun extends Run {
  env: Values;
  values: Values;
}

export class Submitter {
  /** Whether Ctrl-C has cancelled the runs that were under way. */
  isCancelled = false;
  readonly #placing: Placing;
  #hosts: string[];
  #on: string;

  /** `host` is that of the sweep's earlier runs, or empty. */
  constructor(placing: Placing, host: string) {
    this.#placing = placing;
    this.#on = placing.on;
    this.#hosts = host && !placing.nodes && !placing.tasks ? [host] : [];
  }

  /** Submits them as one job array, and answers with their ids. Null if the launcher cannot. */
  async submitArray(runs: SweptRun[]): Promise<string[] | null> {
    if (!isCluster(this.#on) || !CLUSTERS[this.#on].hasArrays || runs.length < 2) return null;
    const jobs = await this.#requestsFor(runs.slice(0, LIMITS.arrayJobs));
    return (await call('POST', ['arrays'], { jobs }, 120_000)).ids;
  }

  async submit(run: SweptRun): Promise<string> {
    const [request] = await this.#requestsFor([run]);
    return (await call('POST', ['jobs'], request)).id ?? '';
  }

  /** Waits for the first of these jobs. Ctrl-C cancels them all. */
  async awaitFirst(ids: string[]): Promise<Job> {
    let cancelling: Promise<unknown> | undefined;
    const cancel = () => {
      this.isCancelled = true;
      cancelling = Promise.allSettled(ids.toReversed().map((id) => call('POST', ['jobs', id, 'cancel'])));
    };
    process.once('SIGINT', cancel);
    const ended = await follow(await getJob(ids[0] ?? ''), (now) => !isActive(now)).finally(() =>
      process.off('SIGINT', cancel),
    );
    if (ended.state === 'cancelled' && !this.isCancelled) cancel();
    await cancelling;
    if (ended.state === 'succeeded' && this.#hosts.length === 0 && !this.#placing.tasks) {
      this.#hosts = ended.hosts;
      const domain = ended.match?.domains?.domains.find(({ name }) => name === ended.match?.domains?.chosen);
      this.#on = (domain?.name === HOME_DOMAIN ? domain.launcher : domain?.name) ?? this.#on;
    }
    return ended;
  }

  async #requestsFor(runs: SweptRun[]): Promise<SubmitRequest[]> {
    const { cores, gpus, nodes, tasks } = this.#placing;
    const [on, from] = [this.#on, process.cwd()];
    const send = [
      ...new Set(
        runs.flatMap(({ command }) => pathsToSend({ command, directory: null, send: this.#placing.send }, on)),
      ),
    ];
    const sent = await sendFiles(send, from);
    const requests = () =>
      runs.map(({ name, labels, command, env, values }) => {
        const require = this.#hosts.length > 0 ? [`host.name in ${JSON.stringify(this.#hosts)}`] : undefined;
        return {
          job: { name, labels, command, env, cores, gpus, nodes, tasks: tasks && fill(tasks, values), send, require },
          from,
          sent,
          on,
        };
      });
    // An array is submitted before any run has chosen the host.
    if (this.#hosts.length === 0 && isCluster(on) && (runs.length > 1 || nodes)) {
      const { match } = await call('POST', ['jobs'], { ...requests()[0], dryRun: true });
      const eligible = match.hosts.filter((host) => host.eligible).map(({ name }) => name);
      // How many nodes the tasks take is Slurm's to say.
      if (eligible.length >= (nodes ?? 1) && (nodes || !tasks)) this.#hosts = eligible.slice(0, nodes ?? 1);
    }
    return requests();
  }
}
