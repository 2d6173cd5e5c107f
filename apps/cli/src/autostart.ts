// Starts this home's server in the background.
import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { findObstacle, givenUrl } from '@scansion/client/endpoint';
import { HOME, makeHome, readHomeToken, SERVER_LOG, unwritableHome } from '@scansion/client/home';
import { COMMAND_PATH, isLight } from '@scansion/client/installation';
import { findServer } from '@scansion/client/server-record';
import { Refusal } from '@scansion/protocol';
import { isUnderHtcondor } from './schedulers.ts';

const START_MS = 15_000;
const LOCK = join(HOME, 'starting.lock');

/** A lock older than any start can take was left by a command that was killed. */
function takeLock(): boolean {
  const made = statSync(LOCK, { throwIfNoEntry: false })?.mtimeMs;
  if (made !== undefined && Math.abs(Date.now() - made) > START_MS) rmSync(LOCK, { recursive: true, force: true });
  try {
    mkdirSync(LOCK);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw unwritableHome(error);
  }
}

/** Slurm's jobs get the server's mask. It may keep files from others, but neither from us nor open to all. */
const serverUmask = () => ((process.umask() & 0o077) | 0o002).toString(8);

/**
 * Settles when the server has printed its link, or has ended. It will serve every later job, so it is freed of what
 * was meant for this one: limits, CPUs, priority and Node's options.
 */
async function launch(): Promise<void> {
  const system = process.platform === 'linux' ? await import('@scansion/starter/system') : undefined;
  const log = openSync(SERVER_LOG, 'a', 0o600);
  // A command's token is one to send. It must not replace the token that this home already has.
  const token = readHomeToken() ? undefined : process.env.SCANSION_TOKEN;
  const own = { SCANSION_HOME: HOME, SCANSION_TOKEN: token, SCANSION_TDP: undefined, NODE_OPTIONS: undefined };
  // The shell waits to be freed, and then leaves, so the server is nobody's child: not the starter's, nor part of a job.
  const script = `read -r _; umask ${serverUmask()}; "$@" </dev/null &`;
  const shell = spawn('/bin/sh', ['-c', script, 'sh', process.execPath, COMMAND_PATH, 'serve'], {
    detached: true,
    stdio: ['pipe', 'pipe', log],
    cwd: '/',
    env: { ...process.env, ...own },
  });
  closeSync(log);
  if (shell.pid !== undefined) system?.releaseProcess(shell.pid);
  shell.stdin?.destroy();
  const left = new Promise((resolve) => shell.on('exit', resolve).on('error', resolve));
  const spoke = new Promise((resolve) => shell.stdout?.once('data', resolve).on('close', resolve));
  await Promise.race([Promise.all([left, spoke]), delay(START_MS, undefined, { ref: false })]);
  shell.stdout?.destroy();
}

function refuseIfObstructed(): void {
  const obstacle = findObstacle();
  if (obstacle) throw obstacle;
}

/** For a command that cannot work without a server. One that SCANSION_URL names is not ours to start. */
export async function ensureHomeServer(): Promise<void> {
  if (givenUrl() === null) await ensureServer();
}

export async function ensureServer(): Promise<void> {
  if (findServer()) return;
  refuseIfObstructed();
  if (isUnderHtcondor() || isLight()) {
    const cause = isLight() ? 'The light starter has no server' : 'No server is started inside HTCondor';
    throw new Refusal('unavailable', `${cause}. Name one in SCANSION_URL, with its token in SCANSION_TOKEN.`);
  }
  (await import('@scansion/server/reserve')).makeRoom(HOME);
  makeHome();
  while (!takeLock()) {
    await delay(25);
    if (findServer()) return;
    refuseIfObstructed();
  }
  try {
    if (!findServer()) await launch();
  } finally {
    rmSync(LOCK, { recursive: true, force: true });
  }
  if (findServer()) return;
  const lastLine = readFileSync(SERVER_LOG, 'utf8').trim().split('\n').at(-1) ?? '';
  const reason = lastLine.startsWith('scansion: ') ? lastLine.slice('scansion: '.length) : `See ${SERVER_LOG}.`;
  throw new Refusal('unavailable', `The server did not start. ${reason}`);
}
