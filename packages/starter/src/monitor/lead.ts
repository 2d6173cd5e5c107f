// Names what the job is doing now, so that a script can be cut into its steps.
import { defaultName, LIMITS } from '@scansion/protocol';
import { maskKnown } from '../known-secrets.ts';
import type { Meter, Sweep, WatchedJob } from './meter.ts';
import type { WatchedProcess } from './watched-process.ts';

const LEAST_CORES = 0.05;
/** The lead changes only for a process this much busier, so that two alike do not take turns. */
const TO_OVERTAKE = 1.5;
const JUST_STARTED_SECONDS = 0.5;
const NAMING_WORDS = 20;

const coresOf = (watched: WatchedProcess | undefined) => watched?.shares.running ?? 0;

/** A fork has its parent's command. One that starts many brief children stands for them. */
function ownerOf(watched: WatchedProcess): WatchedProcess {
  const { parent, stat, ageSeconds } = watched;
  const isOneOfMany =
    ageSeconds < 1 && (parent?.collectedGain.faults ?? 0) > 0 && (parent?.threads.all[0]?.turnsPerSecond ?? 0) > 10;
  return parent && (stat.forkedOnly || isOneOfMany) ? ownerOf(parent) : watched;
}

export class LeadMeter implements Meter {
  readonly #job: WatchedJob;
  #alive: WatchedProcess[] = [];
  #lead: WatchedProcess | undefined;
  #named: readonly string[] | undefined;

  constructor(job: WatchedJob) {
    this.#job = job;
  }

  look({ alive }: Sweep): void {
    this.#alive = alive;
  }

  take(): [] {
    const lasted = this.#lead && this.#lead.ageSeconds > 2 * JUST_STARTED_SECONDS;
    const before = this.#lead && this.#alive.includes(this.#lead) ? this.#lead : undefined;
    const busiest = this.#alive.reduce((most, each) => (coresOf(each) > coresOf(most) ? each : most), this.#alive[0]);
    const waiting = () => (before && !before.isParent ? before : this.#alive.findLast(({ isParent }) => !isParent));
    if (coresOf(busiest) < LEAST_CORES) this.#lead = waiting();
    else this.#lead = before && coresOf(before) * TO_OVERTAKE > coresOf(busiest) ? before : busiest;
    // Most of this sample was the one before it.
    if (lasted && !before && (this.#lead?.ageSeconds ?? 0) < JUST_STARTED_SECONDS) return [];
    const owner = this.#lead && ownerOf(this.#lead);
    if (!owner || owner.argv === this.#named) return [];
    this.#named = owner.argv;
    const name = owner.argv.length > 0 ? defaultName(maskKnown(owner.argv.slice(0, NAMING_WORDS))) : owner.program;
    this.#job.channel.put('leadProcess', { name: name.slice(0, LIMITS.nameLength), program: owner.program });
    return [];
  }
}
