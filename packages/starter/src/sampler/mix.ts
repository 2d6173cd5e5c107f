// What one thread's recent samples say of its CPU time. It does no I/O.
import { ACTIVITIES, type Activity, type Doing, isSpinning } from './activities.ts';

/** Older samples are forgotten once there are about this many newer ones. */
const ENOUGH_TICKS = 60;
/** A thread whose system time is all in short calls is seen to come back from one at least this often for each tick there. */
const RETURNS_PER_TICK = 0.03;

/** Shares of a thread's CPU time. Its system time is in none of them, but where it is a way to spin. */
export interface Shares extends Record<Activity, number> {
  /** The part of `useful` that is outside any parallel region. */
  serial: number;
  /** The part of the spinning that is system time. */
  spinningInKernel: number;
}

const zeros = () => Object.fromEntries(ACTIVITIES.map((activity) => [activity, 0])) as Record<Activity, number>;

export class Mix {
  /** The clock's ticks while the thread ran. Those in the kernel give no sample. */
  ticks = 0;
  samples = 0;
  readonly #counts = zeros();
  readonly #returns = zeros();
  #serial = 0;

  /** Call it before adding the samples of these ticks. */
  advance(ticks: number): void {
    const kept = this.ticks > 0 ? Math.min(1, Math.max(ENOUGH_TICKS - ticks, 0.2 * ticks) / this.ticks) : 0;
    for (const activity of ACTIVITIES) {
      this.#counts[activity] *= kept;
      this.#returns[activity] *= kept;
    }
    this.#serial *= kept;
    this.samples *= kept;
    this.ticks = this.ticks * kept + ticks;
  }

  add({ activity, isInCall }: Doing, isSerial: boolean): void {
    this.samples++;
    this.#counts[activity]++;
    if (isInCall) this.#returns[activity]++;
    if (isSerial && activity === 'useful') this.#serial++;
  }

  /** `systemShare` is its whole process's, which is the better figure unless this thread spins in the kernel. */
  shares(systemShare: number): Shares {
    const spinningReturns = ACTIVITIES.filter(isSpinning).reduce(
      (total, activity) => total + this.#returns[activity],
      0,
    );
    const allReturns = ACTIVITIES.reduce((total, activity) => total + this.#returns[activity], 0);
    const kernelTicks = systemShare > 0 ? Math.max(0, this.ticks - this.samples) : 0;
    const inKernel = spinningReturns > 0 ? kernelTicks / (this.ticks || 1) : systemShare;
    // Page faults leave no trace in the samples, so few returns explain only a part of the system time.
    const perReturn = inKernel / Math.max(allReturns, RETURNS_PER_TICK * kernelTicks, 1e-9);
    const perSample = (1 - inKernel) / (this.samples || 1);
    const shares = { ...zeros(), serial: this.#serial * perSample, spinningInKernel: spinningReturns * perReturn };
    for (const activity of ACTIVITIES) {
      shares[activity] =
        this.#counts[activity] * perSample + (isSpinning(activity) ? this.#returns[activity] * perReturn : 0);
    }
    return shares;
  }
}
