// Takes sampling profiles on request. Our sampler and py-spy send the job no signal. V8's profiler does, so only a person's request uses
// it, and only in a Node process that has the agent.
import { existsSync } from 'node:fs';
import { readIfAlive } from '@scansion/procfs';
import { LIMITS, messageOf, type Profile, type ProfileRequest } from '@scansion/protocol';
import type { Meter, Sweep, WatchedJob } from '../monitor/meter.ts';
import { isPython, outermostPythonOf } from '../monitor/python-pools.ts';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import type { Sampler } from '../sampler/sampler.ts';
import { fitText } from './call-tree.ts';
import { agentSocket, recordWithInspector } from './inspector.ts';
import { recordNatively } from './native.ts';
import { findPySpy, INSTALL_PY_SPY, recordWithPySpy } from './py-spy.ts';
import { CannotProfile, type Plan, Recording } from './recording.ts';

const MOST_AT_ONCE = 2;
const SEARCH = 'search';
const DECLINED = {
  'no-agent': 'The agent has gone',
  'no-answer': 'Node did not answer, as in a long native call',
  'own-session': "The program uses Node's inspector itself",
};

function busiest(processes: WatchedProcess[]): WatchedProcess | undefined {
  const running = ({ shares }: WatchedProcess) => shares.running ?? 0;
  const alive = processes.filter(({ stat }) => readIfAlive(stat));
  return alive.sort((a, b) => running(b) - running(a) || b.own.cpuSeconds - a.own.cpuSeconds)[0];
}

export class Profiler implements Meter {
  unavailable: string[] = [];
  readonly #job: WatchedJob;
  readonly #sampler: Sampler;
  #processes: WatchedProcess[] = [];
  /** By the profile's id. */
  readonly #running = new Map<string, AbortController>();
  #profiles: Profile[] = [];
  #untakenCostSeconds = 0;
  #closed = false;

  /** It puts `profiles` on each change, and `callTree` just before a profile is done. */
  constructor(job: WatchedJob, sampler: Sampler) {
    this.#sampler = sampler;
    this.#job = job;
    job.channel.on('request.profile', (request) => this.#request(request as ProfileRequest, this.#processes));
  }

  look({ alive }: Sweep): void {
    this.#processes = alive;
  }

  #request({ id, pid, seconds, who }: ProfileRequest, processes: WatchedProcess[]): void {
    if (this.#closed || this.#profiles.some((each) => each.id === id)) return;
    const watched = pid === undefined ? busiest(processes) : processes.find(({ stat }) => stat.pid === pid);
    const profile: Profile = {
      id,
      who: fitText(who, LIMITS.nameLength),
      pid: watched?.stat.pid ?? pid ?? 0,
      program: fitText(watched?.program ?? '', LIMITS.nameLength),
      state: 'running',
      method: null,
      atSeconds: this.#job.nowSeconds(),
      seconds,
      samples: 0,
      costSeconds: 0,
      hot: [],
      note: null,
    };
    // One that still runs keeps its place, however many are refused meanwhile.
    const oldest =
      this.#profiles.length >= LIMITS.listedProfiles && this.#profiles.find((each) => each.state !== 'running');
    this.#profiles = [...this.#profiles.filter((each) => each !== oldest), profile];
    void this.#take(profile, watched);
  }

  takeCostSeconds(): number {
    const seconds = this.#untakenCostSeconds;
    this.#untakenCostSeconds = 0;
    return seconds;
  }

  close(): void {
    const note = this.#job.launch
      ? 'The job ended before the profile did. Ask for fewer seconds.'
      : 'The watching ended before the profile did.';
    for (const [id, running] of this.#running) {
      running.abort();
      this.#change(id, { state: 'failed', note });
    }
    this.#closed = true;
  }

  #change(id: string, change: Partial<Profile>): void {
    if (this.#closed) return;
    this.#profiles = this.#profiles.map((each) => (each.id === id ? { ...each, ...change } : each));
    this.#job.channel.put('profiles', this.#profiles);
  }

  #plan({ pid, seconds, who }: Profile, watched: WatchedProcess | undefined): Plan {
    const { directory } = this.#job;
    const target = watched && readIfAlive(watched.stat);
    const isThrifty = who === SEARCH;
    // Samplers do not disturb each other, so the search's profile never stands in a person's way.
    const others = this.#profiles.filter((each) => this.#running.has(each.id) && (each.who === SEARCH) === isThrifty);
    const refuse = (reason: string) => new CannotProfile(reason);
    if (!target) throw refuse(pid ? `Process ${pid} has ended. Choose another.` : 'No process was found. Ask again.');
    if (target.state === 'T') throw refuse('The process is paused. Continue it, and ask again.');
    if (others.some((each) => each.pid === pid)) throw refuse('This process is being profiled. Ask again afterwards.');
    if (others.length >= MOST_AT_ONCE) throw refuse(`${MOST_AT_ONCE} profiles are being taken. Ask again afterwards.`);
    if (!directory) throw refuse('The job has no private directory. Set TMPDIR to a folder that you can write to.');
    return { target, busyThreadIds: watched.busyThreadIds, seconds, isThrifty, directory };
  }

  async #take(profile: Profile, watched: WatchedProcess | undefined): Promise<void> {
    const { id } = profile;
    const running = new AbortController();
    let costSeconds = 0;
    const charge = (seconds: number) => {
      costSeconds += seconds;
      this.#untakenCostSeconds += seconds;
    };
    const noteOf = (notes: string[]) => (notes.length > 0 ? fitText(notes.join(' '), LIMITS.textLength) : null);
    let recording: Recording | undefined;
    try {
      recording = new Recording(this.#plan(profile, watched), running.signal, charge);
      this.#running.set(id, running);
      await this.#record(id, recording, watched as WatchedProcess);
      running.signal.throwIfAborted();
      const { tree, notes, roles } = recording;
      if (tree.samples === 0) throw new CannotProfile('The process used next to no CPU. Profile it while it works.');
      recording.metered(() => this.#job.channel.put('callTree', { profile: id, ...tree.prune() }));
      this.#change(id, {
        state: 'done',
        samples: tree.samples,
        hot: tree.hot(),
        roles,
        costSeconds,
        note: noteOf(notes),
      });
    } catch (error) {
      const reason = error instanceof CannotProfile ? error.message : `Profiling met a fault: ${messageOf(error)}`;
      this.#change(id, { state: 'failed', costSeconds, note: noteOf([...(recording?.notes ?? []), reason]) });
    } finally {
      this.#running.delete(id);
    }
  }

  async #record(id: string, recording: Recording, watched: WatchedProcess): Promise<void> {
    const { plan, notes } = recording;
    if (!plan.isThrifty && existsSync(agentSocket(plan))) {
      this.#change(id, { method: 'inspector' });
      const declined = await recordWithInspector(recording);
      if (!declined) return;
      notes.push(`${DECLINED[declined]}, so this profile is left to the sampler.`);
    }
    if (isPython(watched)) {
      const { stat, argv } = outermostPythonOf(watched);
      const pySpy = findPySpy(stat.pid, argv);
      if (pySpy) this.#change(id, { method: 'py-spy' });
      const failure = pySpy ? await recordWithPySpy(this.#job.family, recording, pySpy, stat.pid) : INSTALL_PY_SPY;
      if (!failure) return;
      notes.push(failure);
      if (!pySpy) this.unavailable = [failure];
    }
    this.#change(id, { method: 'perf' });
    await recordNatively(this.#sampler, watched, recording);
  }
}
