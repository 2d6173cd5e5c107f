// Runs a profiler's command outside the job. The starter collects every child itself, so Node's `spawn` cannot be used.
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { readAllChildren, readStat, signalProcess } from '@scansion/procfs';
import { findExecutable } from '../process/command.ts';
import type { Family } from '../process/family.ts';
import type { Recording } from './recording.ts';

export type Helpers = Pick<Family, 'startHelper'>;

export interface HelperRun {
  argv: string[];
  /** Its standard output goes here, and its standard error beside it. */
  outputPath: string;
  longestSeconds: number;
}

export interface HelperEnd {
  code: number;
  /** The start of its standard error. */
  complaint: string;
  timedOut: boolean;
}

/** None of the user's settings, and messages in English. */
function environmentIn(directory: string): Buffer[] {
  const variables = {
    PATH: process.env.PATH ?? '/usr/bin:/bin',
    HOME: directory,
    LC_ALL: 'C',
  };
  return Object.entries(variables).map(([name, value]) => Buffer.from(`${name}=${value}`));
}

/** Throws CannotRun if the program is missing. */
export async function runHelper(helpers: Helpers, recording: Recording, run: HelperRun): Promise<HelperEnd> {
  const { signal, plan } = recording;
  signal.throwIfAborted();
  const executable = findExecutable(run.argv.map((word) => Buffer.from(word)));
  const descriptors = new Map<number, number>();
  const errorPath = `${run.outputPath}.errors`;
  try {
    const { pid, exit } = recording.metered(() => {
      descriptors.set(0, openSync('/dev/null', 'r')).set(1, openSync(run.outputPath, 'w'));
      descriptors.set(2, openSync(errorPath, 'w+'));
      return helpers.startHelper({ ...executable, environment: environmentIn(plan.directory), descriptors });
    });
    const helper = readStat(pid);
    const kill = () => {
      // Stopped first, so that it starts no child after the list is read.
      if (!helper || !signalProcess(helper, 'SIGSTOP')) return;
      for (const child of readAllChildren(pid).map((childPid) => readStat(childPid))) {
        if (child?.parentPid === pid) signalProcess(child, 'SIGKILL');
      }
      signalProcess(helper, 'SIGKILL');
    };
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      kill();
    }, run.longestSeconds * 1000);
    signal.addEventListener('abort', kill);
    const { code, cpuSeconds } = await exit;
    clearTimeout(timer);
    recording.charge(cpuSeconds);
    signal.throwIfAborted();
    const head = Buffer.alloc(4096);
    return {
      code,
      timedOut,
      complaint: head.toString('utf8', 0, readSync(descriptors.get(2) ?? -1, head, 0, 4096, 0)),
    };
  } finally {
    for (const fd of descriptors.values()) closeSync(fd);
    rmSync(errorPath, { force: true });
  }
}
