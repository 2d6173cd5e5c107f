import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { call, jobPath } from '../api.ts';
import { openInBrowser } from '../browser.ts';
import { linkTo, locateServer } from '../endpoint.ts';
import { COMMAND_PATH, EXAMPLES_DIRECTORY } from '../installation.ts';
import { print, tell } from '../terminal.ts';
import { serveHome, whenStopped } from './serve.ts';

/** gzip -9 labours over four-letter text, so small files make tasks of about half a second. */
const READS = { files: 48, bytes: 400_000, passes: 40 };
const FARM = 'compress-reads';

const example = (file: string) => ['--', process.execPath, join(EXAMPLES_DIRECTORY, file)];

/** Only one of them keeps a core busy for long, so that it finds another idle. */
const JOBS = {
  'checksum-reads': ['--log', '--', 'sh', '-c', 'sha256sum reads-*.txt'],
  'archive-logs': ['--log', ...example('archive.mjs'), '--blocks', '60'],
  'crawl-site': ['--auto', ...example('crawler.mjs'), '--pages', '30000'],
  [FARM]: ['--', 'xargs', '-a', 'files.txt', '-P', '1', '-n', '1', 'gzip', '-9', '-kf'],
};

function writeReads(directory: string): void {
  const names = Array.from({ length: READS.files }, (_, index) => `reads-${index + 1}.txt`);
  for (const name of names) {
    const bases = randomBytes(READS.bytes).map((byte) => 'ACGT'.charCodeAt(byte % 4));
    writeFileSync(join(directory, name), bases);
  }
  writeFileSync(join(directory, 'files.txt'), `${names.join('\n')}\n`.repeat(READS.passes));
}

/** Returns the function that ends the jobs and removes their files. */
function startJobs(): () => Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), 'scansion-demo-'));
  writeReads(directory);
  const starters = Object.entries(JOBS).map(([name, job]) => {
    const args = [COMMAND_PATH, 'run', '--quiet', '--label', 'demo=yes', '--name', name, ...job];
    // Out of the terminal's reach, so that Ctrl-C leaves them cancelled and not failed.
    const starter = spawn(process.execPath, args, { cwd: directory, stdio: 'ignore', detached: true });
    return { name, starter, exited: once(starter, 'exit') };
  });
  return async () => {
    for (const { name, starter } of starters) {
      if (starter.exitCode === null) await call('POST', `${jobPath(name)}/cancel`).catch(() => {});
    }
    for (const { starter } of starters) starter.kill('SIGTERM');
    await Promise.all(starters.map(({ exited }) => exited));
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  };
}

/** Returns the function that stops it. */
function startAgent(): () => Promise<unknown> {
  const args = [COMMAND_PATH, 'agent', '--name', `${hostname()}-demo`, '--label', 'demo=yes'];
  const agent = spawn(process.execPath, args, { stdio: 'ignore' });
  const exited = once(agent, 'exit');
  return () => {
    agent.kill('SIGTERM');
    return exited;
  };
}

export async function demo(): Promise<void> {
  const { stopped, stop } = whenStopped();
  const found = locateServer();
  const { endpoint, close } = found
    ? { endpoint: found, close: undefined }
    : await serveHome({ host: '127.0.0.1' }, stop);
  await call('GET', '/me').catch(async (error) => {
    await close?.();
    throw error;
  });
  const endJobs = process.platform === 'linux' ? startJobs() : undefined;
  const stopAgent = endJobs && startAgent();
  if (!endJobs) tell('Jobs are measured only on Linux and WSL2, so the dashboard has no examples here.');
  const link = linkTo(endpoint, '/');
  print(
    `The dashboard:  ${link}`,
    `Open "${FARM}", wait a few seconds for its advice, and press Apply.`,
    '"crawl-site" tunes itself. Ctrl-C ends the demo.',
  );
  openInBrowser(link);
  const keepAlive = setInterval(() => {}, 60_000);
  await stopped;
  clearInterval(keepAlive);
  await Promise.all([endJobs?.(), stopAgent?.()]);
  await close?.();
  process.exit(0);
}
