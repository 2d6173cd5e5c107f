// Turns a host's samples into its state, and decides when the server should hear of them.
import { LIMITS } from '@scansion/protocol';
import type { Load, LoadReport } from '@scansion/protocol/schemas';
import { ExponentialAverage, LevelAverage } from './averages.ts';

/** What was measured over the `seconds` since the last sample. */
export interface LoadSample extends Load {
  seconds: number;
}

const IDLE_AT_MOST = 0.3;
const BUSY_FROM = 0.5;
/** On CPUs that the pool's jobs keep full, the scheduler gives an owner who wants them all just under half. */
const CROWDED = { totalFrom: 0.95, busyFrom: 0.4 };
const HEARTBEAT_SECONDS = 30;
/** How far each average may drift from what the server last heard. */
const DEAD_BAND = { cpu: 0.03, poolCpu: 0.1, memory: 0.05, disk: 0.25, networkBytesPerSecond: 10 * 2 ** 20 };
/** Jobs are matched against the available memory, so it matters most when little is left. */
const AVAILABLE_BAND = { share: 0.2, leastBytes: 128 * 2 ** 20 };

const rounded = (value: number) => Math.round(value * 1000) / 1000;

function leftDeadBand(load: Load, heard: Load): boolean {
  const moved = (key: Exclude<keyof Load, 'cards'>) => Math.abs(load[key] - heard[key]);
  return (
    (['cpu', 'poolCpu', 'memory', 'disk'] as const).some((key) => moved(key) > DEAD_BAND[key]) ||
    moved('networkBytesPerSecond') > Math.max(DEAD_BAND.networkBytesPerSecond, heard.networkBytesPerSecond / 2) ||
    moved('memoryAvailableBytes') >
      Math.max(AVAILABLE_BAND.leastBytes, AVAILABLE_BAND.share * heard.memoryAvailableBytes)
  );
}

export class IdlenessTracker {
  state: LoadReport['state'] = 'idle';
  readonly #cpu = new LevelAverage();
  readonly #poolCpu = new ExponentialAverage(2);
  readonly #memory = new ExponentialAverage(2);
  readonly #memoryAvailableBytes = new ExponentialAverage(2);
  readonly #disk = new ExponentialAverage(10);
  readonly #networkBytesPerSecond = new ExponentialAverage(10);
  readonly #counts = { samples: 0, sent: 0 };
  #nowSeconds = 0;
  #uncrowdedCpu = 0;
  #unsent: [atSeconds: number, raw: number, smoothed: number, pool: number][] = [];
  #heard: (Pick<LoadReport, 'load' | 'state'> & { atSeconds: number }) | undefined;

  get load(): Load {
    return {
      cpu: this.#cpu.value,
      poolCpu: this.#poolCpu.value,
      memory: this.#memory.value,
      memoryAvailableBytes: Math.round(this.#memoryAvailableBytes.value),
      disk: this.#disk.value,
      networkBytesPerSecond: Math.round(this.#networkBytesPerSecond.value),
    };
  }

  /** Whether an average has left its dead band, the state has flipped, or a heartbeat is due. */
  get isReportDue(): boolean {
    const heard = this.#heard;
    if (!heard || heard.state !== this.state) return true;
    // To the nearest second, since samples come a little early or late.
    return Math.round(this.#nowSeconds - heard.atSeconds) >= HEARTBEAT_SECONDS || leftDeadBand(this.load, heard.load);
  }

  add({ seconds, ...sample }: LoadSample): void {
    this.#nowSeconds += seconds;
    this.#counts.samples++;
    this.#cpu.add(sample.cpu, seconds);
    this.#poolCpu.add(sample.poolCpu, seconds);
    this.#memory.add(sample.memory, seconds);
    this.#memoryAvailableBytes.add(sample.memoryAvailableBytes, seconds);
    this.#disk.add(sample.disk, seconds);
    this.#networkBytesPerSecond.add(sample.networkBytesPerSecond, seconds);

    const cpu = this.#cpu.value;
    const isCrowded = sample.poolCpu > IDLE_AT_MOST && sample.cpu + sample.poolCpu >= CROWDED.totalFrom;
    if (!isCrowded) this.#uncrowdedCpu = cpu;
    // Only for load that came after the job's, or starting a job could itself turn a host busy.
    const isHeldBack = isCrowded && this.#uncrowdedCpu <= IDLE_AT_MOST;
    if (cpu >= (isHeldBack ? CROWDED.busyFrom : BUSY_FROM)) this.state = 'busy';
    else if (cpu <= IDLE_AT_MOST) this.state = 'idle';

    this.#unsent.push([this.#nowSeconds, rounded(sample.cpu), rounded(cpu), rounded(sample.poolCpu)]);
    if (this.#unsent.length > LIMITS.samplesPerReport) this.#unsent.shift();
  }

  /** The report to send now. It counts as heard. */
  takeReport(): LoadReport {
    const { load, state } = this;
    const atSeconds = this.#nowSeconds;
    const samples = this.#unsent.map(([at, ...loads]): LoadReport['samples'][0] => [rounded(atSeconds - at), ...loads]);
    this.#unsent = [];
    this.#heard = { load, state, atSeconds };
    // A join may repeat a report with no new sample in it, and that saves or costs no sample.
    if (samples.length > 0) this.#counts.sent++;
    return { load, state, samples, counts: { ...this.#counts } };
  }
}
