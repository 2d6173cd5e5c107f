// Sends the program's counters and regions once a second, with those of its threads added in.
import type { Sample } from '@scansion/protocol';
import { type Notes, realm, takeNotes, tallyOf } from '../threads/realm.js';
import { theLink } from './link.ts';

const SAMPLE_MS = 1000;
const LONGEST_TEXT_CHARS = 1000;
/** Keeps a line under TDP's 64 KiB, whatever the names. */
const SAMPLES_PER_LINE = 50;

let sampling: boolean | undefined;
let sampledAtMs = 0;

function sample(): void {
  const nowMs = performance.now();
  const elapsedSeconds = (nowMs - sampledAtMs) / 1000;
  sampledAtMs = nowMs;
  const values = takeNotes().tallies.flatMap(([kind, name, count, seconds]): Sample[] =>
    kind === 'counters'
      ? [{ metric: name, value: count / elapsedSeconds }]
      : [
          { metric: 'region.callsPerSecond', focus: `/Code/${name}`, value: count / elapsedSeconds },
          { metric: 'region.busyThreads', focus: `/Code/${name}`, value: seconds / elapsedSeconds },
        ],
  );
  while (values.length > 0) theLink()?.send({ op: 'sample', values: values.splice(0, SAMPLES_PER_LINE) });
}

/** Returns whether anything listens. */
export function startSampling(): boolean {
  if (sampling !== undefined) return sampling;
  sampling = Boolean(process.env.SCANSION_TDP);
  if (theLink()) {
    sampledAtMs = performance.now();
    setInterval(sample, SAMPLE_MS).unref();
    process.on('exit', sample);
  }
  return sampling;
}

export function announcePhase(name: string): void {
  if (realm.inWorker) realm.phases.push(name);
  else theLink()?.send({ op: 'event', kind: 'phase', text: name.slice(0, LONGEST_TEXT_CHARS) });
}

export function addNotes({ tallies, phases }: Notes): void {
  for (const name of phases) announcePhase(name);
  if (tallies.length === 0 || !startSampling()) return;
  for (const [kind, name, count, seconds] of tallies) {
    const tally = tallyOf(kind, name);
    tally.count += count;
    tally.seconds += seconds;
  }
}
