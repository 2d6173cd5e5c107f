// What Prometheus scrapes. Each scrape is built afresh, so a job's series end with it. No label holds a job's id.
import {
  CORE_CLASSES,
  freeOn,
  type GpuAccount,
  HOST_STATES,
  isInTouch,
  JOB_STATES,
  type Metric,
  stillHolds,
  VERDICTS,
} from '@scansion/protocol';
import { Counter, Gauge, Registry } from 'prom-client';
import type { Snapshot } from '../jobs/snapshot.ts';
import type { Services } from '../services.ts';
import { storeBytes } from '../store/files.ts';
import { countActions, countJobs } from '../store/read-counts.ts';

const MOST_JOB_NAMES = 100;
const OTHER_NAMES = '(other)';

const JOB_GAUGES: [name: string, metric: Metric, help: string][] = [
  ['cpu_cores', 'cpu.cores', 'Cores kept busy'],
  ['waiting_threads', 'cpu.waitingThreads', 'Threads that wait for a core'],
  ['memory_bytes', 'memory.bytes', 'Memory in use'],
  ['read_bytes_per_second', 'io.readBytesPerSecond', 'Bytes read from files and pipes'],
  ['written_bytes_per_second', 'io.writeBytesPerSecond', 'Bytes written to files and pipes'],
  ['workers', 'farm.workers', 'Tasks that may run at once'],
  ['tasks_per_second', 'farm.tasksPerSecond', 'Tasks finished'],
  ['gpu_memory_bytes', 'gpu.memoryBytes', 'GPU memory in use'],
  ['gpu_watts', 'gpu.watts', 'Power that the GPUs draw'],
  ...CORE_CLASSES.map((name): [string, Metric, string] => [
    `${name}_cores`,
    `account.${name}`,
    `Cores in the class "${name}"`,
  ]),
];

/** Values with the same labels are added up. What is unknown is left out, and never sent as zero. */
type Reading = [labels: Record<string, string>, value: number | null | undefined];
type AddGauge = (name: string, help: string, readings: Reading[]) => void;

async function addJobs(gauge: AddGauge, { ledger, links, reader }: Services): Promise<void> {
  const [jobs, actions] = [await countJobs(reader), await countActions(reader)];
  gauge(
    'scansion_jobs',
    'Jobs on record.',
    JOB_STATES.map((state) => [{ state }, jobs.get(state) ?? 0]),
  );
  gauge(
    'scansion_actions',
    'Changes of a knob on record.',
    VERDICTS.map((verdict) => [{ verdict }, actions.get(verdict) ?? 0]),
  );

  // Oldest first, so that a new name does not push out one that already has series.
  const running = [...ledger.running.values()];
  const names = new Set([...new Set(running.map(({ job }) => job.name))].slice(0, MOST_JOB_NAMES));
  // Prometheus keeps the label `job` for itself.
  const nameOf = ({ job }: Snapshot) => ({ job_name: names.has(job.name) ? job.name : OTHER_NAMES });
  const heard = running.filter(({ job, openStarters }) => openStarters.every((id) => links.get(job.id, id)));
  gauge('scansion_jobs_out_of_touch', 'Running jobs whose starter is not connected.', [
    [{}, running.length - heard.length],
  ]);
  gauge(
    'scansion_job_running',
    'Running jobs of this name.',
    running.map((each) => [nameOf(each), 1]),
  );
  for (const [name, metric, help] of JOB_GAUGES) {
    const readings = heard.flatMap((each) =>
      each.latestValues.map((values): Reading => [nameOf(each), values[metric]]),
    );
    gauge(`scansion_job_${name}`, `${help}, in the latest sample of the running jobs of this name.`, readings);
  }
  const ofGpus = (name: string, help: string, read: (account: GpuAccount) => number | null) =>
    gauge(
      `scansion_job_${name}`,
      `${help} so far, by the running jobs of this name.`,
      running.map((each) => [nameOf(each), each.job.gpu && read(each.job.gpu)]),
    );
  ofGpus('gpu_seconds', 'GPU time held', ({ gpuSeconds }) => gpuSeconds);
  ofGpus('gpu_busy_seconds', 'GPU time kept busy', ({ gpuSeconds, shares }) => gpuSeconds * shares.busy);
  ofGpus('gpu_wasted_seconds', 'GPU time left idle', ({ wastedSeconds }) => wastedSeconds);
  ofGpus('gpu_energy_joules', 'Energy that the GPUs have used', ({ energyJoules }) => energyJoules);
  const findings = heard.flatMap((each) =>
    each.job.findings
      .filter(stillHolds)
      .map(({ id, severity }): Reading => [{ ...nameOf(each), finding: id, severity }, 1]),
  );
  gauge('scansion_job_findings', 'Findings that hold now in the running jobs of this name.', findings);
}

function addHosts(gauge: AddGauge, { pool }: Services): void {
  const { hosts } = pool.board;
  const inTouch = hosts.filter(isInTouch);
  const each = (name: string, help: string, read: (host: (typeof hosts)[number]) => number, among = inTouch) =>
    gauge(
      `scansion_host_${name}`,
      help,
      among.map((host) => [{ host: host.name }, read(host)]),
    );
  const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);
  gauge(
    'scansion_hosts',
    "The pool's hosts.",
    HOST_STATES.map((state) => [{ state }, hosts.filter((host) => host.state === state).length]),
  );
  each('up', '1 if its agent is in touch.', (host) => Number(isInTouch(host)), hosts);
  each('idle', '1 if its owner leaves it idle.', ({ state }) => Number(state === 'idle'));
  each('draining', '1 if it takes no new jobs.', ({ draining }) => Number(draining));
  each('cores', 'Cores offered to the pool.', ({ cores }) => cores);
  each('memory_bytes', 'Memory offered to the pool.', ({ memoryBytes }) => memoryBytes);
  each('reserved_cores', "Cores set aside for the pool's jobs.", ({ jobs }) => total(jobs.map((job) => job.cores)));
  each('reserved_memory_bytes', "Memory set aside for the pool's jobs.", ({ jobs }) =>
    total(jobs.map((job) => job.memoryBytes)),
  );
  const withCards = inTouch.filter(({ gpus }) => gpus);
  each('gpus', 'GPUs offered to the pool.', ({ gpus = 0 }) => gpus, withCards);
  each('free_gpus', 'Those that neither a pool job nor their owner has.', (host) => freeOn(host).gpus ?? 0, withCards);
  each('owner_cpu_ratio', 'Share of its CPUs that its owner uses, smoothed.', ({ load }) => load.cpu);
  each('pool_cpu_ratio', "Share of its CPUs that the pool's jobs use, smoothed.", ({ load }) => load.poolCpu);
}

export async function collectMetrics(services: Services): Promise<Registry> {
  const registry = new Registry();
  const registers = [registry];
  const gauge: AddGauge = (name, help, readings) => {
    const metric = new Gauge({ name, help, labelNames: Object.keys(readings[0]?.[0] ?? { none: '' }), registers });
    for (const [labels, value] of readings) if (typeof value === 'number') metric.inc(labels, value);
  };
  await addJobs(gauge, services);
  addHosts(gauge, services);

  // prom-client's default metrics keep a timer running, and promtool rejects some of their names.
  const [{ user, system }, { rss, heapUsed }] = [process.cpuUsage(), process.memoryUsage()];
  new Counter({ name: 'process_cpu_seconds_total', help: "The server's CPU time.", registers }).inc(
    (user + system) / 1e6,
  );
  gauge('process_resident_memory_bytes', "The server's resident memory.", [[{}, rss]]);
  gauge('process_start_time_seconds', 'When the server started, since 1970.', [[{}, performance.timeOrigin / 1000]]);
  gauge('nodejs_heap_size_used_bytes', "The server's JavaScript heap in use.", [[{}, heapUsed]]);
  gauge('scansion_store_bytes', 'The size of the store on disk.', [[{}, storeBytes(services.storeFile)]]);
  gauge('scansion_build_info', "Always 1, with the server's version.", [[{ version: services.version }, 1]]);
  return registry;
}
