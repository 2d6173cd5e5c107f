// npm run bench -- sampler [SECONDS] [CASE…]
// The whole starter's CPU time against that of Netdata's apps.plugin, as both watch one job once a second.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { readMemory, readSchedule, readStat, readThreadIds } from '@scansion/procfs';
import { type Chart, formatBytes, Refusal } from '@scansion/protocol';
import { type Rig, SCANSION, withServer } from './rig.ts';

/** The most that the job's processes may take to appear, and how long after that the count begins. */
const [START_SECONDS, WARM_SECONDS] = [30, 3];
/** A job that fills the machine is kept short. */
const MOST_BUSY_SECONDS = 10;

interface Case {
  title: string;
  processes: number;
  isBusy?: true;
  /** By default the job is crowd.c. */
  script?: (seconds: number) => string;
}

const CASES: Record<string, Case> = {
  sleeping: { title: '500, mostly asleep', processes: 500 },
  xargs: {
    title: '500 under xargs -P',
    processes: 500,
    script: (seconds) => `yes ${seconds} | head -498 | xargs -P 498 -n 1 sleep`,
  },
  busy: { title: '500, all spinning', processes: 500, isBusy: true },
  many: { title: '5,000, mostly asleep', processes: 5000 },
};

function findPlugin(): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/lib/netdata/plugins.d'];
  const found = folders.map((folder) => join(folder, 'apps.plugin')).find(existsSync);
  if (found) return found;
  throw new Refusal('not-found', 'apps.plugin is missing. Install netdata-core, or unpack it and put it on PATH.');
}

/** Of all its threads, and of the helpers that it has collected. */
function cpuSecondsOf({ pid = 0 }: ChildProcess): number {
  const stat = readStat(pid);
  if (!stat) throw new Error('A monitor ended before its time.');
  const threads = readThreadIds(pid).map((id) => readSchedule(pid, id)?.runSeconds ?? 0);
  return threads.reduce((sum, seconds) => sum + seconds, stat.childrenCpuSeconds);
}

/** A monitor that saw less than the whole job, or skipped seconds, must not pass for a light one. */
async function countWholeSamples(rig: Rig, name: string, processes: number): Promise<number> {
  const { series = [] } = await rig.get<Chart>(`/jobs/${name}/chart`);
  const buckets = series.find(({ metric }) => metric === 'processes.count')?.buckets ?? [];
  return buckets.filter(([, least]) => least >= processes).length;
}

function startPlugin(plugin: string) {
  // It reads its groups of programs from beside itself, if it was only unpacked, and ends when its input does.
  const env = { NETDATA_STOCK_CONFIG_DIR: join(plugin, '../../conf.d') };
  const peer = { child: spawn(plugin, ['1'], { env, stdio: ['pipe', 'pipe', 'ignore'] }), sweeps: 0 };
  createInterface({ input: peer.child.stdout }).on('line', (line) => {
    if (line.startsWith('BEGIN apps.cpu ')) peer.sweeps++;
  });
  return peer;
}

async function measure(rig: Rig, plugin: string, name: string, asked: number) {
  const { title, processes, isBusy, script } = CASES[name] as Case;
  const seconds = isBusy ? Math.min(asked, MOST_BUSY_SECONDS) : asked;
  const lifeSeconds = START_SECONDS + WARM_SECONDS + seconds + 5;
  const crowd = [join(rig.directory, 'crowd'), `${processes}`, `${Number(isBusy ?? 0)}`, `${lifeSeconds}`];
  const job = script ? ['sh', '-c', script(lifeSeconds)] : crowd;
  const run = [...SCANSION.slice(1), 'run', '--quiet', '--name', name, '--', ...job];
  const [starter, peer] = [
    spawn(process.execPath, run, { env: rig.environment, stdio: 'inherit' }),
    startPlugin(plugin),
  ];
  const ended = Promise.all([once(starter, 'exit'), once(peer.child, 'exit')]);
  const readAfter = async (waitSeconds: number) => {
    await delay(waitSeconds * 1000);
    const now = { ours: cpuSecondsOf(starter), theirs: cpuSecondsOf(peer.child), sweeps: peer.sweeps };
    return { ...now, atSeconds: performance.now() / 1000, samples: await countWholeSamples(rig, name, processes) };
  };
  try {
    for (let waited = 0; (await readAfter(1)).samples === 0; waited++) {
      if (waited > START_SECONDS) throw new Error(`The starter did not see ${processes} processes.`);
    }
    const [warm, last] = [await readAfter(WARM_SECONDS), await readAfter(seconds)];
    const gain = (key: keyof typeof last) => last[key] - warm[key];
    return {
      title,
      seconds,
      starter: { cores: gain('ours') / gain('atSeconds'), samples: gain('samples') },
      plugin: { cores: gain('theirs') / gain('atSeconds'), samples: gain('sweeps') },
      ratio: gain('ours') / gain('theirs'),
      ratioWithStart: last.ours / last.theirs,
      starterPeakBytes: readMemory(starter.pid ?? 0)?.peakResidentBytes ?? 0,
    };
  } finally {
    peer.child.stdin.end();
    await rig.post(`/jobs/${name}/cancel`, {});
    await ended;
  }
}

export function sampler([secondsText = '60', ...asked]: string[]) {
  const [seconds, names] = [Number(secondsText), asked.length > 0 ? asked : Object.keys(CASES)];
  if (!(Number.isInteger(seconds) && seconds >= 10 && seconds < 900 && names.every((name) => name in CASES))) {
    throw new Error(`Give SECONDS from 10 to 899, and any of ${Object.keys(CASES).join(', ')}.`);
  }
  return withServer(async (rig) => {
    const plugin = findPlugin();
    await rig.run(['cc', '-O1', '-o', join(rig.directory, 'crowd'), 'bench/crowd.c']);
    const figures: Record<string, Awaited<ReturnType<typeof measure>>> = {};
    for (const name of names) figures[name] = await measure(rig, plugin, name, seconds);
    const cost = ({ cores, samples }: { cores: number; samples: number }) =>
      `${(cores * 1000).toFixed(1)} ms a second, for ${samples} samples`;
    const lines = Object.values(figures).flatMap((each) => [
      `${each.title}, for ${each.seconds} s:`,
      `  the starter  ${cost(each.starter)}, in at most ${formatBytes(each.starterPeakBytes)}`,
      `  apps.plugin  ${cost(each.plugin)}`,
      `  ratio        ${each.ratio.toFixed(2)}, or ${each.ratioWithStart.toFixed(2)} from the start of both`,
    ]);
    return { figures, lines };
  });
}
