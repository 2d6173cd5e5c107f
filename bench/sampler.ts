// npm run bench -- sampler [SECONDS] [CASE…]
// The whole starter's CPU time against that of Netdata's apps.plugin, as both watch one job once a second.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { readMemory, readSchedule, readStat, readThreadIds } from '@scansion/procfs';
import { type Chart, formatBytes, Refusal } from '@scansion/protocol';
import { type Rig, SCANSION, withServer } from './rig.ts';

const WARM_SECONDS = 5;
/** A job that fills the machine is kept short. */
const MOST_BUSY_SECONDS = 15;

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
  const { series } = await rig.get<Chart>(`/jobs/${name}/chart`);
  const buckets = series.find(({ metric }) => metric === 'processes.count')?.buckets ?? [];
  return buckets.filter(([, least]) => least >= processes).length;
}

async function measure(rig: Rig, plugin: string, name: string, asked: number) {
  const { title, processes, isBusy, script } = CASES[name] as Case;
  const seconds = isBusy ? Math.min(asked, MOST_BUSY_SECONDS) : asked;
  const crowd = [join(rig.directory, 'crowd'), `${processes}`, `${Number(isBusy ?? 0)}`, `${seconds + 10}`];
  const job = ['nice', '-n', '19', ...(script ? ['sh', '-c', script(seconds + 10)] : crowd)];
  const run = [...SCANSION.slice(1), 'run', '--quiet', '--name', name, '--', ...job];
  const starter = spawn(process.execPath, run, { env: rig.env, stdio: 'inherit' });
  // It reads its groups of programs from beside itself, if it was only unpacked, and ends when its input does.
  const env = { NETDATA_STOCK_CONFIG_DIR: join(plugin, '../../conf.d') };
  const peer = spawn(plugin, ['1'], { env, stdio: ['pipe', 'ignore', 'ignore'] });
  const ended = Promise.all([once(starter, 'exit'), once(peer, 'exit')]);
  const readAfter = async (waitSeconds: number) => {
    await delay(waitSeconds * 1000);
    return { ours: cpuSecondsOf(starter), theirs: cpuSecondsOf(peer) };
  };
  try {
    const [warm, last] = [await readAfter(WARM_SECONDS), await readAfter(seconds - WARM_SECONDS)];
    const steady = (who: keyof typeof last) => (last[who] - warm[who]) / (seconds - WARM_SECONDS);
    return {
      title,
      seconds,
      wholeSamples: await countWholeSamples(rig, name, processes),
      starterCores: steady('ours'),
      pluginCores: steady('theirs'),
      ratio: steady('ours') / steady('theirs'),
      ratioWithStart: last.ours / last.theirs,
      starterPeakBytes: readMemory(starter.pid ?? 0)?.peakResidentBytes ?? 0,
    };
  } finally {
    peer.stdin.end();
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
    const ms = (cores: number) => `${(cores * 1000).toFixed(1)} ms`;
    const lines = Object.values(figures).map(
      (each) =>
        `${each.title.padEnd(22)} starter ${ms(each.starterCores)} a second, apps.plugin ${ms(each.pluginCores)}: ` +
        `${each.ratio.toFixed(2)}, or ${each.ratioWithStart.toFixed(2)} with both starts. ` +
        `${formatBytes(each.starterPeakBytes)}; ${each.wholeSamples} whole samples in ${each.seconds} s`,
    );
    return { figures, lines };
  });
}
