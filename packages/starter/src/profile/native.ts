// Profiles from our own sampler. The search's is what that has just seen. A person's samples faster, and deeper.
import { setTimeout as delay } from 'node:timers/promises';
import { readIfAlive, readThreadIds, type Stat } from '@scansion/procfs';
import type { WatchedProcess } from '../monitor/watched-process.ts';
import { type Doing, doingOf } from '../sampler/activities.ts';
import { AddressSpace, type Stack } from '../sampler/address-space.ts';
import { closeElfFiles } from '../sampler/elf.ts';
import { PerfEvent } from '../sampler/perf-event.ts';
import { explainObstacle } from '../sampler/permission.ts';
import type { Sampler } from '../sampler/sampler.ts';
import { CannotProfile, ENDED_EARLY, type Recording } from './recording.ts';
import { addStacks, isNode, programOf } from './stacks.ts';

const HERTZ = { most: 199, least: 9 };
/** The rate is lowered to keep to this. */
const MOST_SAMPLES = 2000;
const DEEP = { stackBytes: 16_384, frames: 200 };
const READ_SECONDS = 0.04;
const MOST_THREADS = 64;
const CLOSED =
  'This process may not be sampled: it runs as another user or is marked undumpable. Run Scansion as root to profile it.';
const NODE_ADVICE =
  'Node can also be profiled without that: start the job with SCANSION_NODE_AGENT=1, and ask for a profile.';

const systemShareOf = (cpuSeconds: number, systemSeconds: number) => Math.min(1, systemSeconds / cpuSeconds || 0);

async function sampleDeeply(recording: Recording): Promise<void> {
  const { target, seconds, busyThreadIds } = recording.plan;
  const hertz = Math.max(
    HERTZ.least,
    Math.min(HERTZ.most, Math.floor(MOST_SAMPLES / (seconds * (busyThreadIds.length || 1)))),
  );
  const space = new AddressSpace(target.liveThreadId);
  const events = new Map<number, PerfEvent | undefined>();
  const samples: (Stack & Doing)[] = [];
  const read = () => {
    for (const id of [...busyThreadIds, ...readThreadIds(target.pid)]) {
      if (events.has(id) || events.size >= MOST_THREADS) continue;
      const event = PerfEvent.open(id, { hertz, stackBytes: DEEP.stackBytes, seconds: 2 * READ_SECONDS });
      events.set(id, event instanceof PerfEvent ? event : undefined);
    }
    for (const event of events.values()) {
      event?.read((raw) => {
        const stack = space.unwind(raw, DEEP.frames);
        if (stack) samples.push({ ...stack, ...doingOf(stack) });
      });
    }
    closeElfFiles();
  };
  let [last, isAlive]: [Stat, boolean] = [target, true];
  try {
    recording.metered(read);
    if (![...events.values()].some(Boolean)) throw new CannotProfile(CLOSED);
    for (const untilMs = performance.now() + seconds * 1000; isAlive && performance.now() < untilMs; ) {
      await delay(READ_SECONDS * 1000, undefined, { signal: recording.signal });
      const now = readIfAlive(target);
      [last, isAlive] = [now ?? last, now !== undefined];
      if (isAlive) recording.metered(read);
    }
  } finally {
    for (const event of events.values()) event?.close();
  }
  if (!isAlive) recording.notes.push(ENDED_EARLY);
  const systemShare = systemShareOf(last.cpuSeconds - target.cpuSeconds, last.systemSeconds - target.systemSeconds);
  recording.metered(() => addStacks(recording, space, samples, systemShare));
}

export async function recordNatively(sampler: Sampler, watched: WatchedProcess, recording: Recording): Promise<void> {
  const obstacle = sampler.obstacle();
  if (obstacle)
    throw new CannotProfile(
      [explainObstacle(obstacle), ...(isNode(programOf(watched.stat)) ? [NODE_ADVICE] : [])].join(' '),
    );
  const sampled = sampler.of(watched);
  if (!recording.plan.isThrifty || !sampled?.recent.length) return sampleDeeply(recording);
  const systemShare = systemShareOf(watched.ownGain.cpuSeconds, watched.ownGain.systemSeconds);
  recording.metered(() => addStacks(recording, sampled.space, sampled.recent.flat(), systemShare));
}
