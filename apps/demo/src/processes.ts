// The processes that the demo starts. They are listed on disk, so that they can be ended even if the demo is killed.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LaunchFiles } from '@scansion/agent/records';
import { HOME } from '@scansion/client/home';
import { COMMAND_PATH } from '@scansion/client/installation';
import { type ProcessIdentity, readBootId, readStat } from '@scansion/procfs';
import { DEMO_DIRECTORY, HOST_NAMES, launchesDirectory } from './names.ts';

const LIST_PATH = join(DEMO_DIRECTORY, 'processes.json');
const living = new Set<ProcessIdentity>();

/** SCANSION_HOME may be relative, and a child's directory is another. */
export const childEnvironment = () => ({ ...process.env, SCANSION_HOME: HOME });

export function startCommand(words: string[], directory = DEMO_DIRECTORY): ChildProcess {
  // Out of the terminal's reach, so that Ctrl-C leaves the order of their ends to the demo.
  const child = spawn(process.execPath, [COMMAND_PATH, ...words], {
    cwd: directory,
    env: childEnvironment(),
    stdio: 'ignore',
    detached: true,
  }).on('error', () => {});
  const { pid = 0 } = child;
  const identity = { pid, startTicks: readStat(pid)?.startTicks ?? -1 };
  living.add(identity);
  child.on('exit', () => living.delete(identity));
  writeFileSync(`${LIST_PATH}.new`, JSON.stringify({ boot: readBootId(), processes: [...living] }));
  renameSync(`${LIST_PATH}.new`, LIST_PATH);
  return child;
}

export const isRunning = (child?: ChildProcess) => child?.exitCode === null && child.signalCode === null;

function readListed(): ProcessIdentity[] {
  try {
    const { boot, processes } = JSON.parse(readFileSync(LIST_PATH, 'utf8'));
    return boot === readBootId() ? processes : [];
  } catch {
    return [];
  }
}

/** Those of this demo or of one that was killed, with the starters that their agents launched. Some may have ended. */
export function listProcesses(): ProcessIdentity[] {
  const launches = HOST_NAMES.map(launchesDirectory).filter(existsSync).flatMap(LaunchFiles.listOpen);
  return [...living, ...readListed(), ...launches.flatMap((launch) => launch.readHolder() ?? [])];
}
