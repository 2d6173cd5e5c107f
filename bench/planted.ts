// npm run bench -- planted [CASE…]
// Whether the top finding names the planted cause, how soon, and what the search costs.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type Chart, format, isActive, type Job, stillHolds } from '@scansion/protocol';
import { CASES, type Case, plant } from './planted-cases.ts';
import { type Rig, SCANSION, withServer } from './rig.ts';
import { mean, median } from './statistics.ts';

const DEADLINE_SECONDS = 10;

interface Result {
  name: string;
  isSound: boolean;
  /** From when the top finding stayed right. Null if it was wrong at the deadline. */
  rightAfterSeconds: number | null;
  faults: string[];
  searchCost: number;
  top: string;
  headline: string;
}

/** Makes a cgroup inside the benchmark's own. Undefined where that is not allowed. */
function makeCgroup({ controller, v1, v2 }: NonNullable<Case['limit']>): string | undefined {
  const isV1 = existsSync(`/sys/fs/cgroup/${controller}`);
  const line = new RegExp(isV1 ? `^\\d+:(?:.*,)?${controller}(?:,.*)?:(.*)` : '^0::(.*)', 'm');
  const own = line.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1] ?? '';
  const group = join('/sys/fs/cgroup', isV1 ? controller : '', own, `scansion-bench-${process.pid}`);
  const [file, value] = isV1 ? v1 : v2;
  try {
    mkdirSync(group);
    writeFileSync(join(group, file), String(value));
    return group;
  } catch {
    if (existsSync(group)) rmdirSync(group);
    return undefined;
  }
}

async function searchCostOf(rig: Rig, name: string): Promise<number> {
  const { series } = await rig.get<Chart>(`/jobs/${name}/chart`);
  const meanOf = (metric: string) =>
    mean(series.find((each) => each.metric === metric)?.buckets.map(([, , value]) => value) ?? [0]);
  return meanOf('search.cores') / Math.max(1, meanOf('cpu.cores'));
}

async function watch(rig: Rig, { name, id, focus }: Case): Promise<Result> {
  let job: Job | undefined;
  let rightAfterSeconds: number | null = null;
  const isRight = ({ findings }: Job) => {
    // A sound program may leave cores idle.
    const [top] = findings.filter((finding) => finding.id !== 'idle-cores');
    return top?.id === id && top.focus.includes(focus) && stillHolds(top);
  };
  while (!job || (isActive(job) && job.totals.wallSeconds < DEADLINE_SECONDS - 0.05)) {
    await delay(250);
    const reply = await rig.get<Job | { error: unknown }>(`/jobs/${name}`);
    job = 'error' in reply ? undefined : reply;
    rightAfterSeconds = job && isRight(job) ? (rightAfterSeconds ?? job.totals.wallSeconds) : null;
  }
  const [top] = job.findings;
  return {
    name,
    isSound: id === 'cpu-bound',
    rightAfterSeconds,
    faults: job.findings.filter(({ severity }) => severity !== 'info').map((finding) => finding.id),
    searchCost: await searchCostOf(rig, name),
    top: top ? `${top.id} on ${top.focus}` : 'nothing',
    headline: job.headline.text,
  };
}

async function diagnose(rig: Rig, planted: Case): Promise<Result | undefined> {
  const group = planted.limit && makeCgroup(planted.limit);
  if (planted.limit && !group) return undefined;
  const rivals = Array.from({ length: planted.rivals ?? 0 }, () => spawn('timeout', ['30', 'md5sum', '/dev/zero']));
  const script = `cd "$0"; ${group ? 'echo $$ >"$1/cgroup.procs"; ' : ''}${planted.script}`;
  const job = ['sh', '-c', script, rig.directory, group ?? ''];
  const ended = rig.run([...SCANSION, 'run', '--quiet', '--name', planted.name, '--', ...job]).catch(() => {});
  try {
    return await watch(rig, planted);
  } finally {
    for (const rival of rivals) rival.kill();
    await rig.run([...SCANSION, 'cancel', planted.name]).catch(() => {});
    await ended;
    if (group) rmdirSync(group);
  }
}

export async function planted(names: string[]) {
  const cases = CASES.filter(({ name }) => names.length === 0 || names.includes(name));
  const results: Result[] = [];
  const skipped: string[] = [];
  await withServer(async (rig) => {
    plant(rig.directory);
    for (const each of cases) {
      const result = await diagnose(rig, each);
      if (result) results.push(result);
      else skipped.push(each.name);
    }
  });
  const times = results.flatMap(({ rightAfterSeconds }) => rightAfterSeconds ?? []);
  const sound = results.filter(({ isSound }) => isSound);
  const figures = {
    cases: results.length,
    right: times.length,
    medianSeconds: median(times),
    longestSeconds: Math.max(...times),
    soundCases: sound.length,
    falseAlarms: sound.filter(({ faults }) => faults.length > 0).length,
    greatestSearchCost: Math.max(...results.map(({ searchCost }) => searchCost)),
    results,
    skipped,
  };
  const percent = (share: number) => `${(share * 100).toFixed(2)}%`;
  const lines = results.flatMap(({ name, rightAfterSeconds: after, top, searchCost, headline, faults }) => [
    `${name}: ${after === null ? 'WRONG' : `right after ${format(after, 'seconds')}`}, ${top}; search ${percent(searchCost)}`,
    `  ${headline}${faults.length > 1 ? ` [${faults.join(', ')}]` : ''}`,
  ]);
  lines.push(
    ...skipped.map((name) => `${name}: skipped, since it needs the right to make a cgroup`),
    `Right in ${figures.right} of ${figures.cases}, after a median of ${format(figures.medianSeconds, 'seconds')} ` +
      `and at most ${format(figures.longestSeconds, 'seconds')}`,
    `A fault was found in ${figures.falseAlarms} of the ${figures.soundCases} programs that have none`,
    `The search cost at most ${percent(figures.greatestSearchCost)}`,
  );
  return { figures, lines };
}
