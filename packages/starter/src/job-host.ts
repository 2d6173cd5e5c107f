// What tools and the server may do to the job.
import { type Command, type JobEvent, Refusal, type Sample } from '@scansion/protocol';
import { AttributeSpace, JOB_CONTEXT, type TdpListener, type ToolHost } from '@scansion/tdp';
import { KnobTrials } from './knob-trials.ts';
import { CannotRun, findExecutable } from './process/command.ts';
import type { ProcessControl } from './process/control.ts';
import type { CentralLink } from './uplink/central.ts';
import { FrameBuilder, type FrameSink } from './uplink/frames.ts';

export class JobHost implements ToolHost {
  readonly space = new AttributeSpace();
  readonly context = this.space.join(JOB_CONTEXT);
  readonly frames: FrameBuilder;
  readonly trials = new KnobTrials(this.context, (event) => this.frames.addOwnEvent(event));
  readonly central: CentralLink;
  listener: TdpListener | undefined;
  streams = new Map<number, number>();
  onCancel = () => {};
  readonly #control: ProcessControl;
  readonly #jobFocus: string;
  /** Those who asked to pause the whole job. */
  readonly #pausers = new Set<object>();

  constructor(control: ProcessControl, sink: FrameSink, jobFocus: string, central: CentralLink) {
    this.central = central;
    this.#control = control;
    this.#jobFocus = jobFocus;
    this.frames = new FrameBuilder(this.context, sink);
    this.context.put('paused', false);
  }

  /** The same as a plain object, of which a tool's own host can replace a part. */
  forTool(): ToolHost {
    return {
      space: this.space,
      central: this.central,
      create: (argv, paused, asker) => this.create(argv, paused, asker),
      attach: (pid) => this.attach(pid),
      pause: (pid, asker) => this.pause(pid, asker),
      continue: (pid) => this.continue(pid),
      leave: (asker) => this.leave(asker),
      sample: (values) => this.sample(values),
      event: (event) => this.event(event),
    };
  }

  /** The monitor's samples do not count against the tools' share of a frame. */
  forMonitor(): ToolHost {
    return { ...this.forTool(), sample: (values) => this.sample(values, true) };
  }

  async create(argv: string[], paused: boolean, asker: object): Promise<number> {
    try {
      const executable = findExecutable(argv.map((word) => Buffer.from(word)));
      const { pid } = await this.#control.create(executable, this.listener, this.streams, paused ? asker : undefined);
      if (!paused) await this.#control.release(pid);
      return pid;
    } catch (error) {
      throw error instanceof CannotRun ? new Refusal('bad-input', error.message) : error;
    }
  }

  attach(pid: number): void {
    this.#control.attach(pid);
  }

  async pause(pid: number | undefined, asker: object): Promise<void> {
    this.#control.pause(pid, asker);
    if (pid !== undefined) return;
    this.#pausers.add(asker);
    this.context.put('paused', true);
  }

  async continue(pid?: number): Promise<void> {
    const continued = this.#control.continue(pid);
    if (pid === undefined) {
      this.#pausers.clear();
      this.context.put('paused', false);
    }
    await continued;
  }

  leave(asker: object): void {
    this.#control.withdraw(asker);
    if (this.#pausers.delete(asker) && this.#pausers.size === 0) this.context.put('paused', false);
  }

  sample(values: Sample[], fromMonitor = false): void {
    const placed = values.map(({ metric, value, focus = this.#jobFocus }) => ({ metric, value, focus }));
    this.frames.addSamples(placed, fromMonitor);
  }

  event(event: JobEvent): void {
    this.frames.addEvent(event);
  }

  async obey(command: Command): Promise<void> {
    if (this.context.peek('exitCode') !== undefined) throw new Refusal('conflict', 'The job has ended.');
    if (command.kind === 'set') return this.trials.set(command.knob, command.value, command.fallback);
    if (command.kind === 'keep') return this.trials.keep(command.knob, command.value);
    if (command.kind === 'probe') return this.context.put('request.probes', command.probes);
    if (command.kind === 'profile') return this.context.put('request.profile', command.request);
    if (command.kind === 'cancel') return this.onCancel();
    if (command.kind === 'pause') return this.pause(undefined, this);
    if (command.kind === 'continue') return this.continue();
    throw new Refusal('bad-input', 'This starter does not know that command. Upgrade Scansion on its host.');
  }
}
