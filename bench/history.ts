// npm run bench -- history [JOBS] [SECONDS]
// What real runs take on disk, and how a store of many answers, against one of a tenth its size.
import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes, formatNumber, formatSeconds, type JobPage, LIMITS } from '@scansion/protocol';
import { copyJobs, weighJobs } from './history-store.ts';
import { type Recording, record, WIDE_JOB } from './recording.ts';
import { exportedRows, peakMemoryOf, type Rig, SCANSION, withRig } from './rig.ts';
import { SimulatedStarter } from './simulated-starter.ts';
import { median } from './statistics.ts';

/** `$0` is how many seconds each runs for. */
const REAL_JOBS = {
  pipeline: 'timeout $0 cat /dev/urandom | xz -1 | wc -c',
  farm: 'yes 0.2 | timeout $0 xargs -P 4 -n 1 sleep',
  shell: 'timeout $0 sh -c "while :; do ls -R /usr/share | sort | md5sum; sleep 0.3; done"',
  arithmetic: 'timeout $0 awk "BEGIN { for (;;) sum += rand() }"',
};
const BRIEF_SECONDS = 8;
/** A tenth of all the samples are one long job's. */
const LONG_SAMPLES_FOR_EACH_JOB = 100;

/** Runs them side by side, and answers with their count of samples. */
async function runReal(rig: Rig, seconds: number): Promise<number> {
  const run = async ([name, script]: [string, string]) => {
    await rig.run([...SCANSION, 'run', '--quiet', '--name', name, '--', 'sh', '-c', `${script}; true`, `${seconds}`]);
    return (await exportedRows(rig, name)).length;
  };
  return (await Promise.all(Object.entries(REAL_JOBS).map(run))).reduce((sum, count) => sum + count);
}

async function playLong(rig: Rig, recording: Recording, samples: number): Promise<number> {
  const starter = await SimulatedStarter.join(rig, recording, 'long');
  while (starter.sent * recording.seriesPerFrame < samples) await starter.send(LIMITS.framesPerBatch / 4);
  await starter.end();
  return starter.sent;
}

/** In each group, the slowest median of five tries, and the slowest try. */
async function timeAnswers(rig: Rig, longSeconds: number) {
  const { total } = await rig.get<JobPage>('/jobs');
  const lastPage = Math.ceil(total / LIMITS.jobsPerPage);
  const { jobs } = await rig.get<JobPage>(`/jobs?page=${Math.ceil(lastPage / 2)}`);
  const groups = {
    list: ['/jobs', '/jobs?search=farm', '/jobs?search=nothing', `/jobs?page=${lastPage}`],
    briefChart: jobs.slice(0, 4).map(({ id }) => `/jobs/${id}/chart`),
    // These are the most that is ever drawn from the finest summaries, and from single samples.
    longChart: [longSeconds, 63_000, 7900].map((seconds) => `/jobs/long/chart?toSeconds=${seconds}`),
  };
  const slowest: Record<string, { median: number; worst: number }> = {};
  for (const [group, paths] of Object.entries(groups)) {
    const tries: number[][] = paths.map(() => []);
    for (let round = 0; round < 5 * paths.length; round++) {
      const startMs = performance.now();
      const answer = await rig.get<{ error?: { message: string } }>(paths[round % paths.length] ?? '');
      if (answer.error) throw new Error(answer.error.message);
      tries[round % paths.length]?.push((performance.now() - startMs) / 1000);
    }
    slowest[group] = { median: Math.max(...tries.map(median)), worst: Math.max(...tries.flat()) };
  }
  return { jobs: total, slowest };
}

function measureAt(jobs: number, seed: { home: string; samples: number }, recording: Recording) {
  return withRig(async (rig) => {
    const { home } = rig;
    const file = join(home, 'scansion.duckdb');
    cpSync(join(seed.home, 'scansion.duckdb'), file);
    const seedJobs = Object.keys(REAL_JOBS).length;
    const copies = Math.ceil(jobs / seedJobs);
    await copyJobs(home, seedJobs, copies - 1);
    const longSeconds = await rig.whileServing(() => playLong(rig, recording, jobs * LONG_SAMPLES_FOR_EACH_JOB));
    const samples = Math.round(copies * seed.samples + longSeconds * recording.seriesPerFrame);
    const startMs = performance.now();
    await rig.serve();
    const startSeconds = (performance.now() - startMs) / 1000;
    try {
      const answers = await timeAnswers(rig, longSeconds);
      const peakMemoryBytes = peakMemoryOf(rig.serverPid);
      const { seconds: backupSeconds } = await rig.run([...SCANSION, 'backup', join(home, 'backup.duckdb')]);
      const fileBytes = statSync(file).size;
      return { samples, longSeconds, fileBytes, startSeconds, peakMemoryBytes, backupSeconds, ...answers };
    } finally {
      await rig.stop();
    }
  });
}

export async function history([jobsText = '100000', secondsText = '300']: string[]) {
  const [jobs, seconds] = [Number(jobsText), Number(secondsText)];
  if (!(jobs >= 100 && jobs <= 1e6 && seconds >= 5 && seconds <= 3600)) {
    throw new Error('Give JOBS from 100 to a million, and SECONDS from 5 to 3600.');
  }
  const disk = await withRig(async (rig) => {
    const samples = await rig.whileServing(() => runReal(rig, seconds));
    return { samples, ...(await weighJobs(rig.home)) };
  });
  const sizes = await withRig(async (rig) => {
    const [samples, recording] = await rig.whileServing(() =>
      Promise.all([runReal(rig, BRIEF_SECONDS), record(rig, WIDE_JOB)]),
    );
    return [
      await measureAt(jobs / 10, { home: rig.home, samples }, recording),
      await measureAt(jobs, { home: rig.home, samples }, recording),
    ];
  });
  const row = (label: string, text: (size: (typeof sizes)[number]) => string) =>
    `  ${label.padEnd(26)}${sizes.map((size) => text(size).padEnd(24)).join('')}`.trimEnd();
  const times = (label: string, group: string) =>
    row(
      label,
      ({ slowest }) =>
        `${formatSeconds(slowest[group]?.median ?? 0)}, at worst ${formatSeconds(slowest[group]?.worst ?? 0)}`,
    );
  const each = (bytes: number) => (bytes / disk.samples).toFixed(2);
  const lines = [
    `Four real runs of ${seconds} s, with ${disk.samples} samples:`,
    `  ${each(disk.sampleBytes)} bytes a sample, and ${each(disk.allBytes)} with all else that is kept of them`,
    'A store, and one ten times its size:',
    row('jobs, samples', (size) => `${formatNumber(size.jobs)}, ${formatNumber(size.samples)}`),
    row('file', (size) => formatBytes(size.fileBytes)),
    row('start', (size) => formatSeconds(size.startSeconds)),
    row('memory', (size) => formatBytes(size.peakMemoryBytes)),
    row('backup', (size) => formatSeconds(size.backupSeconds)),
    times('job list', 'list'),
    times('chart of a brief job', 'briefChart'),
    times('chart of the long job', 'longChart'),
  ];
  return { figures: { disk, sizes }, lines };
}
