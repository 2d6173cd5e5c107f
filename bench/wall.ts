// bench wall [MINUTES]: the looping demo, watched on the wall by a real browser.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Browser, Page } from '@playwright/test';
import { Refusal, type ViewerLink } from '@scansion/protocol';
import { findProgram } from '../tests/support/programs.ts';
import { type Rig, SCANSION, withServer } from './rig.ts';

const TARGETS = { heapGrowth: 0.1, taskMs: 100, scriptKilobytes: 450 };
const BASELINE_MINUTE = 5;
const SAMPLE_SECONDS = 30;
const SCREEN = { width: 1920, height: 1080 };
/** A class name that CodeMirror gives its root. */
const EDITOR_MARK = 'cm-editor';

const WATCH_TASKS = `window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map(({ duration }) => duration)))
    .observe({ type: 'longtask' })`;

/** All the script that a page has fetched by the time it shows `landmark`, with an empty cache. */
async function firstScreen(browser: Browser, url: string, landmark: string) {
  const page = await browser.newPage({ viewport: SCREEN });
  const bodies: Promise<Buffer>[] = [];
  page.on('response', (response) => new URL(response.url()).pathname.endsWith('.js') && bodies.push(response.body()));
  await page.goto(url);
  await page.getByRole('region', { name: landmark, exact: true }).waitFor();
  const scripts = await Promise.all(bodies);
  const kilobytes = scripts.reduce((sum, script) => sum + gzipSync(script).length, 0) / 1000;
  return { page, kilobytes, hasEditor: scripts.some((script) => script.includes(EDITOR_MARK)) };
}

async function watchHeap(page: Page, minutes: number, isDemoOver: () => boolean) {
  const session = await page.context().newCDPSession(page);
  const startedAtMs = performance.now();
  const samples: { minute: number; heapBytes: number; nodes: number }[] = [];
  for (let seconds = SAMPLE_SECONDS; seconds <= minutes * 60; seconds += SAMPLE_SECONDS) {
    await delay(Math.max(0, startedAtMs + seconds * 1000 - performance.now()));
    if (isDemoOver()) throw new Refusal('unavailable', 'The demo ended early. Run "scansion demo --loop" to see why.');
    await session.send('HeapProfiler.collectGarbage');
    const [{ usedSize }, { nodes }] = [
      await session.send('Runtime.getHeapUsage'),
      await session.send('Memory.getDOMCounters'),
    ];
    samples.push({ minute: seconds / 60, heapBytes: usedSize, nodes });
  }
  return samples;
}

async function measure(rig: Rig, browser: Browser, minutes: number) {
  const { path } = await rig.post<ViewerLink>('/links', { name: 'bench' });
  await rig.run([...SCANSION, 'run', '--quiet', '--name', 'first', '--', 'sleep', '2']);
  const scripts = [];
  for (const [route, landmark] of [
    ['/', 'Jobs'],
    ['/jobs/first', 'Verdict'],
  ] as const) {
    const { page, ...script } = await firstScreen(browser, rig.url + path.replace('/wall', route), landmark);
    scripts.push({ route, ...script });
    await page.close();
  }
  const { page, ...script } = await firstScreen(browser, rig.url + path, 'Spotlight');
  scripts.unshift({ route: '/wall', ...script });
  const errors: string[] = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  await page.evaluate(WATCH_TASKS);

  const env = { ...rig.environment, BROWSER: 'true' };
  const demo = spawn(process.execPath, [...SCANSION.slice(1), 'demo', '--loop'], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let rounds = 0;
  createInterface(demo.stdout).on('line', (line) => line === 'Once more' && rounds++);
  const exited = once(demo, 'exit');
  try {
    const samples = await watchHeap(page, minutes, () => demo.exitCode !== null);
    const isLive = await page.getByText('Live', { exact: true }).isVisible();
    return { scripts, samples, longTasksMs: await page.evaluate<number[]>('longTasks'), rounds, isLive, errors };
  } finally {
    demo.kill('SIGINT');
    await exited;
  }
}

export async function wall([given = '20']: string[]) {
  const minutes = Number(given);
  if (!(minutes >= 1 && minutes <= 1440)) throw new Refusal('bad-input', 'Give 1 to 1440 minutes: bench wall 20');
  // Playwright cannot be bundled.
  const { chromium }: typeof import('@playwright/test') = createRequire(import.meta.url)('@playwright/test');
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  const result = await withServer((rig) => measure(rig, browser, minutes)).finally(() => browser.close());

  const { scripts, samples, longTasksMs, rounds, isLive, errors } = result;
  const baselineMinute = minutes > BASELINE_MINUTE ? BASELINE_MINUTE : SAMPLE_SECONDS / 60;
  const heaps = samples.filter(({ minute }) => minute >= baselineMinute).map(({ heapBytes }) => heapBytes);
  const [baseline = 0, most] = [heaps[0], Math.max(...heaps.slice(1))];
  const [heapGrowth, longestTaskMs] = [most / baseline - 1, Math.max(0, ...longTasksMs)];
  const megabytes = (bytes = 0) => `${(bytes / 1e6).toFixed(2)} MB`;
  const mark = (isMet: boolean) => (isMet ? 'met' : 'MISSED');
  const lines = [
    `${minutes} min on the wall at 1080p, ${rounds} whole rounds of the demo; ${isLive ? 'live' : 'NOT LIVE'} at the end, ${errors.length} page errors`,
    `Heap after GC: ${megabytes(baseline)} at minute ${baselineMinute}; later ${megabytes(most)} at most, and ${megabytes(heaps.at(-1))} at the end`,
    `  growth ${(heapGrowth * 100).toFixed(1)}% (within ${TARGETS.heapGrowth * 100}%: ${minutes > BASELINE_MINUTE ? mark(heapGrowth <= TARGETS.heapGrowth) : 'too short a run to say'})`,
    `Longest task after load: ${longestTaskMs ? `${Math.round(longestTaskMs)} ms, of ${longTasksMs.length} over 50 ms` : 'under 50 ms'} (none over ${TARGETS.taskMs} ms: ${mark(longestTaskMs <= TARGETS.taskMs)})`,
    ...scripts.map(
      ({ route, kilobytes, hasEditor }) =>
        `Gzipped script of ${route}: ${kilobytes.toFixed(0)} kB, ${hasEditor ? 'with' : 'without'} the editor (at most ${TARGETS.scriptKilobytes} kB: ${mark(kilobytes <= TARGETS.scriptKilobytes && !hasEditor)})`,
    ),
  ];
  return { figures: { minutes, baselineMinute, heapGrowth, longestTaskMs, ...result }, lines };
}
