// Which charts a job has. A chart with no data is not shown, so a pattern's charts need only be listed here.

import { CORE_CLASSES, GPU_CLASSES, gpuMetricOf, METRICS, type Metric } from '@scansion/protocol';
import type { ChartSpec, TraceSpec } from '../../charts/time/spec.ts';
import { CLASS_COLOURS, GPU_COLOURS } from '../../ui/coreClasses.ts';
import { isBuiltIn } from '../../ui/metricInfo.ts';
import type { ColourName } from '../../ui/palette.ts';
import { THREAD_STATES } from '../../ui/threadStates.ts';

function trace(metric: Metric, colour: ColourName, shape: TraceSpec['shape'], label?: string): TraceSpec {
  return { label: label ?? METRICS[metric].label, metrics: [metric], colour, shape };
}

/** A program may send hundreds of series, and each chart costs the page some CPU. */
const MOST_OWN_CHARTS = 6;

/** The built-in charts, then one for each of the program's own metrics, whose unit only the program knows. */
export function chartSpecsFor(metrics: string[], showsWorkers: boolean): ChartSpec[] {
  const own = metrics.filter((metric) => !isBuiltIn(metric)).sort();
  return [
    ...CHART_SPECS.filter((spec) => showsWorkers || spec !== WORKERS),
    ...own.slice(0, MOST_OWN_CHARTS).map(
      (metric): ChartSpec => ({
        title: metric,
        unit: 'count',
        caption: 'from the job or a tool',
        traces: [{ label: 'Value', metrics: [metric], colour: 'series-second', shape: 'area' }],
      }),
    ),
  ];
}

const WORKERS: ChartSpec = {
  title: 'Workers',
  unit: 'count',
  caption: 'tasks at once',
  traces: [
    trace('farm.busyWorkers', 'state-running', 'area', 'Busy'),
    trace('farm.workers', 'series-guide', 'limit', 'Allowed'),
  ],
};

export const CHART_SPECS: ChartSpec[] = [
  {
    title: 'Account',
    unit: 'cores',
    caption: 'cores',
    traces: CORE_CLASSES.map((name) => trace(`account.${name}`, CLASS_COLOURS[name], 'layer')),
  },
  {
    title: 'GPU time',
    unit: 'count',
    caption: 'GPUs',
    traces: GPU_CLASSES.map((name) => trace(gpuMetricOf(name), GPU_COLOURS[name], 'layer')),
  },
  { title: 'GPU memory', unit: 'bytes', traces: [trace('gpu.memoryBytes', 'series-first', 'area', 'In use')] },
  { title: 'GPU power', unit: 'watts', traces: [trace('gpu.watts', 'series-first', 'area', 'Drawn')] },
  {
    title: 'Throughput',
    unit: 'tasks/s',
    caption: 'tasks/s',
    traces: [
      // Tasks finish whole, so a slow farm's count jumps about from one second to the next.
      trace('farm.tasksPerSecond', 'series-faint', 'line', 'Measured'),
      {
        ...trace('farm.tasksPerSecond', 'series-first', 'area', 'Smoothed'),
        meaning: 'The mean of the last 4 s. Where one point covers that much or more, the two lines are the same.',
        smoothingSeconds: 4,
      },
    ],
  },
  WORKERS,
  {
    title: 'CPU',
    unit: 'cores',
    caption: 'cores',
    traces: [
      trace('cpu.cores', 'state-running', 'area'),
      trace('host.busyCores', 'series-guide', 'line'),
      trace('cpu.usableCores', 'series-guide', 'limit'),
    ],
  },
  {
    title: 'Work and waits',
    unit: 'threads',
    caption: 'working threads',
    traces: [
      // A rank that spins inside MPI is counted as waiting for the others.
      { ...trace('cpu.cores', 'state-running', 'layer'), less: 'wait.spinningCores' },
      trace('cpu.waitingThreads', 'state-waiting', 'layer'),
      trace('wait.io', 'state-io', 'layer'),
      trace('wait.sync', 'state-sync', 'layer'),
    ],
  },
  { title: 'Memory', unit: 'bytes', traces: [trace('memory.bytes', 'series-first', 'area', 'In use')] },
  {
    title: 'I/O',
    unit: 'bytes/s',
    traces: [
      trace('io.readBytesPerSecond', 'state-io', 'area'),
      trace('io.writeBytesPerSecond', 'series-second', 'line'),
      {
        label: 'Disk',
        meaning: 'Bytes that came from storage or went to it.',
        metrics: ['disk.readBytesPerSecond', 'disk.writeBytesPerSecond'],
        colour: 'series-guide',
        shape: 'dashed',
      },
    ],
  },
  {
    title: 'Thread states',
    unit: 'threads',
    caption: 'all threads, idle helpers included',
    traces: THREAD_STATES.map((state) => ({ ...state, shape: 'layer' })),
  },
  {
    title: 'Threads and processes',
    unit: 'count',
    caption: 'alive',
    traces: [trace('threads.count', 'series-first', 'area'), trace('processes.count', 'series-second', 'dashed')],
  },
  {
    title: 'Host memory',
    unit: 'bytes',
    traces: [
      trace('host.memoryUsedBytes', 'series-first', 'area', 'In use'),
      trace('host.memoryAvailableBytes', 'series-guide', 'dashed', 'Available'),
    ],
  },
];
