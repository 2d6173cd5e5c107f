// One tool of `--tool`, from its start to its end. Whatever it does, the job runs on.
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isTracingRestricted, type ProcessIdentity, readIfAlive, type Stat, signalProcess } from '@scansion/procfs';
import { formatCommand, LIMITS, maskCommand, messageOf } from '@scansion/protocol';
import type { TdpSocket, ToolHost } from '@scansion/tdp';
import type { JobHost } from '../job-host.ts';
import { findExecutable } from '../process/command.ts';
import type { ProcessControl } from '../process/control.ts';
import type { Family } from '../process/family.ts';
import type { Exit } from '../process/libc.ts';
import { isTracing, Readiness } from './readiness.ts';

const READY_SECONDS = 5;
/** After the job's end: to leave by itself, to obey SIGTERM, and to obey SIGKILL. */
const GRACE_MS = { own: 2000, term: 2000, kill: 500 };
const LOOK_MS = 10;
const NAME_LENGTH = 60;
const YAMA = 'If it traces the job, it needs root here, or: sysctl kernel.yama.ptrace_scope=0.';

export interface ToolSurroundings {
  host: JobHost;
  family: Family;
  control: ProcessControl;
  environment: Buffer[];
  warn(message: string): void;
}

async function waitUntil(isDone: () => boolean, mostMs: number): Promise<boolean> {
  for (const giveUpAt = performance.now() + mostMs; !isDone(); await delay(LOOK_MS)) {
    if (performance.now() > giveUpAt) return false;
  }
  return true;
}

export class OutsideTool {
  readonly #argv: string[];
  readonly #job: ProcessIdentity;
  readonly #around: ToolSurroundings;
  readonly #takesPid: boolean;
  /** Its connections, each of which may have paused something. */
  readonly #askers = new Set<object>();
  #socket: TdpSocket | undefined;
  #pid: number | undefined;
  #isRunning = false;
  #isReady = false;
  #isDismissed = false;
  #isAwaited = true;

  constructor(argv: string[], job: ProcessIdentity, surroundings: ToolSurroundings) {
    this.#argv = argv;
    this.#job = job;
    this.#around = surroundings;
    this.#takesPid = argv.some((word) => word.includes('{pid}'));
  }

  /** It gets a socket of its own, so that its `ready` is known for its own whatever it calls itself. */
  async start(socketName: string, descriptors: Map<number, number>): Promise<void> {
    const { host, family, environment } = this.#around;
    try {
      const words = this.#argv.map((word) => Buffer.from(word.replaceAll('{pid}', String(this.#job.pid))));
      const executable = findExecutable(words, (line) => `--tool "${line}"`);
      this.#socket = await host.listener?.open(socketName, this.#asHost());
      const mark = this.#socket && `SCANSION_TDP=${this.#socket.path}`;
      const own = mark ? [...environment, Buffer.from(mark)] : environment;
      // In a session of its own, it outlives a Ctrl-C and sees the job's end.
      const { pid, exit } = family.startTool({ ...executable, environment: own, descriptors }, mark);
      [this.#pid, this.#isRunning] = [pid, true];
      void exit.then((how) => this.#noteExit(how));
    } catch (error) {
      this.#complain(`did not start. ${messageOf(error)}`);
    }
  }

  /** Its live processes. */
  members(): Stat[] {
    return this.#pid === undefined ? [] : this.#around.family.membersOfTool(this.#pid);
  }

  async untilReady(): Promise<void> {
    const readiness = new Readiness(this.#job);
    const isHeldByTracer = () => readIfAlive(this.#job)?.state === 't';
    const isOver = () => {
      if (!this.#isRunning || (!this.#isAwaited && !isHeldByTracer())) return true;
      this.#isReady ||= this.#takesPid && this.#askers.size === 0 && readiness.look(this.members());
      return this.#isReady;
    };
    if (await waitUntil(isOver, READY_SECONDS * 1000)) return;
    const fix = 'A tool must send "ready" over TDP, or take the pid as {pid}.';
    if (!isTracing(this.members(), this.#job)) this.#complain(`was not ready within ${READY_SECONDS} s. ${fix}`);
    else if (isHeldByTracer()) {
      this.#complain(`kept the job stopped for ${READY_SECONDS} s, and is ended. A tracer must let the job continue.`);
      await this.#dismiss();
    }
    this.#letGo();
  }

  stopWaiting(): void {
    this.#isAwaited = false;
  }

  async finish(): Promise<void> {
    // Its last samples may still be in the socket when it has gone.
    if (!(await waitUntil(() => this.#hasGone() && !this.#socket?.isInUse(), GRACE_MS.own))) await this.#dismiss();
    this.#socket?.close();
  }

  #hasGone(): boolean {
    return !this.#isRunning && this.members().length === 0;
  }

  async #dismiss(): Promise<void> {
    this.#isDismissed = true;
    const signalAll = (signal: NodeJS.Signals) => this.members().map((stat) => signalProcess(stat, signal));
    signalAll('SIGTERM');
    signalAll('SIGCONT');
    if (await waitUntil(() => this.#hasGone(), GRACE_MS.term)) return;
    await waitUntil(() => signalAll('SIGKILL').length === 0, GRACE_MS.kill);
  }

  #asHost(): ToolHost {
    const { host } = this.#around;
    const ready = () => {
      this.#isReady = true;
    };
    return {
      ...host.forTool(),
      join: (asker) => this.#askers.add(asker),
      ready,
      // To continue a job that has not begun is to be ready for it. It still waits for the other tools.
      continue: async (pid) => {
        if (pid === undefined || pid === this.#job.pid) {
          ready();
          await waitUntil(() => !this.#isAwaited, Number.POSITIVE_INFINITY);
        }
        await host.continue(pid);
      },
    };
  }

  #noteExit({ code, signal }: Exit): void {
    // What it sent just before it left may not have been read yet.
    void waitUntil(() => !this.#socket?.isInUse(), GRACE_MS.kill).then(() => {
      this.#isRunning = false;
      this.#letGo();
      // A command such as `renice 5 {pid}` does its work and leaves.
      if (this.#isDismissed || (code === 0 && (this.#isReady || this.#takesPid))) return;
      const how = signal ? `was killed by signal ${signal}` : `exited with status ${code}`;
      const hint = this.#takesPid && !this.#isReady && isTracingRestricted() ? ` ${YAMA}` : '';
      this.#complain(`${how}${this.#isReady ? '' : ' before it was ready'}.${hint}`);
    });
  }

  /** Undoes its pauses: those that it asked for, and a SIGSTOP of its own, such as a tracer that dies may leave. */
  #letGo(): void {
    for (const asker of this.#askers) this.#around.host.leave(asker);
    this.#around.control.wakeStrays();
  }

  #complain(what: string): void {
    const { host, warn } = this.#around;
    const [program = '', ...rest] = maskCommand(this.#argv);
    const command = formatCommand([basename(program), ...rest]).replace(/\s+/g, ' ');
    const name = command.length > NAME_LENGTH ? `${command.slice(0, NAME_LENGTH)}…` : command;
    const outlook = host.context.peek('exitCode') === undefined ? ' The job runs on.' : '';
    const text = `The tool \`${name}\` ${what}${outlook}`;
    warn(text);
    host.frames.addOwnEvent({ kind: 'tool-failed', text: text.slice(0, LIMITS.textLength) });
  }
}
