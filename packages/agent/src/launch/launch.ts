// One launch, from its order until its starter is gone.
import { spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { type ProcessIdentity, readIfAlive } from '@scansion/procfs';
import { LIMITS, messageOf } from '@scansion/protocol';
import type { LaunchEnd } from '@scansion/protocol/schemas';
import type { Surroundings } from '../surroundings.ts';
import { LAUNCH_VARIABLE, type LaunchFiles, type LaunchRecord } from './records.ts';

const CANNOT_RUN = 126;

export class Launch {
  readonly files: LaunchFiles;
  readonly record: LaunchRecord;
  /** The starter, once it has claimed the order. It may be the child of an earlier agent. */
  holder: ProcessIdentity | undefined;
  /** Set once the starter is gone. */
  end: LaunchEnd | undefined;
  #hasChild = false;
  #exit: { pid: number | undefined; code: number; message?: string } | undefined;

  constructor(files: LaunchFiles, record: LaunchRecord) {
    this.files = files;
    this.record = record;
  }

  get isRunning(): boolean {
    return !this.end && (this.#hasChild || this.holder !== undefined);
  }

  /** Spawns a starter, unless one has been. Says whether it did. */
  start({ starterArguments, home }: Surroundings, onExit: () => void): boolean {
    if (this.#hasChild || this.#exit || this.files.readHolder()) return false;
    const stderr = this.files.openStderr();
    try {
      const path = join(this.files.directory, this.files.starter);
      const env = { ...process.env, SCANSION_HOME: home, SCANSION_TDP: undefined, [LAUNCH_VARIABLE]: path };
      // A session of its own keeps it from the agent's terminal, and lets it outlive the agent.
      const options = { detached: true, cwd: '/', env };
      const child = spawn(process.execPath, starterArguments, { ...options, stdio: ['ignore', 'ignore', stderr] });
      const exited = (code: number, message?: string) => {
        this.#hasChild = false;
        this.#exit = { pid: child.pid, code, message };
        onExit();
      };
      child.on('exit', (code, signal) => exited(signal ? 128 + constants.signals[signal] : (code ?? CANNOT_RUN)));
      child.on('error', (error) => exited(CANNOT_RUN, `The starter could not be started: ${messageOf(error)}`));
      this.#hasChild = true;
      return true;
    } finally {
      closeSync(stderr);
    }
  }

  /** Brings `holder` and `end` up to date. Says whether it has just ended. */
  look(): boolean {
    if (this.end) return false;
    const neverClaimed = !this.holder && this.#exit !== undefined && this.files.claim('nobody');
    this.holder ??= this.files.readHolder();
    if (!this.holder || this.#hasChild || readIfAlive(this.holder)) return false;
    // A child that lost the claim to an earlier agent's says nothing of the job.
    const exit = neverClaimed || this.#exit?.pid === this.holder.pid ? this.#exit : undefined;
    const { job, starter } = this.record.order;
    const message = (exit?.message ?? this.files.readLastWords()).slice(-LIMITS.textLength);
    this.end = { job, starter, exitCode: exit?.code ?? null, message };
    return true;
  }
}
