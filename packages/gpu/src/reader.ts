// A process of its own, so that a driver that hangs or crashes takes nothing else with it. It ends when nobody reads it.
import { writeSync } from 'node:fs';
import { messageOf, type Throttle } from '@scansion/protocol';
import { type Handle, type Nvml, openNvml } from './nvml.ts';
import type { CardReading, ReaderLine } from './reading.ts';

/** The driver's busy share covers as little as a sixth of a second, so it is read more often than the rest. */
const LOOK_MS = 200;
const LOOKS_A_SECOND = 5;
const SAMPLES_MS = 2000;
/** The bits of nvmlClocksEventReason. The others are settings, or idleness. */
const THROTTLES: [Throttle, bigint][] = [
  ['heat', 0x20n | 0x40n],
  ['power', 0x4n | 0x80n],
  ['hardware', 0x8n],
];

interface Device extends Pick<CardReading, 'uuid' | 'index' | 'model' | 'isInstance'> {
  handle: Handle;
}

const upTo = (count: number | null) => Array.from({ length: count ?? 0 }, (_, at) => at);
const inWatts = (milliwatts: number | null) => milliwatts && milliwatts / 1000;

/** A card that a cgroup closes to us has no handle, and CUDA does not number it either. */
function listDevices(nvml: Nvml): Device[] {
  const cards = upTo(nvml.cardCount()).flatMap((at) => nvml.card(at) ?? []);
  return cards.flatMap((card, index) => {
    const isInstance = nvml.isSplit(card);
    const handles = isInstance ? upTo(nvml.instanceCount(card)).flatMap((at) => nvml.instance(card, at) ?? []) : [card];
    return handles.flatMap((handle) => {
      const uuid = nvml.uuid(handle);
      return uuid ? { handle, uuid, index, isInstance, model: nvml.model(handle) ?? 'GPU' } : [];
    });
  });
}

function readShares(nvml: Nvml, handle: Handle): CardReading['shares'] {
  const samples = nvml.samples(handle, BigInt(Date.now() - SAMPLES_MS) * 1000n);
  const byPid = new Map<number, number[]>();
  for (const { pid, share } of samples ?? []) if (pid > 0) byPid.set(pid, [...(byPid.get(pid) ?? []), share]);
  return samples && [...byPid].map(([pid, all]) => [pid, all.reduce((sum, share) => sum + share) / all.length]);
}

function readDevice(nvml: Nvml, { handle, ...device }: Device): CardReading {
  const [compute, served] = [nvml.computeProcesses(handle), nvml.mpsProcesses(handle) ?? []];
  const drawing = (nvml.graphicsProcesses(handle) ?? []).map((each) => ({ ...each, isCompute: false }));
  const computing = [...(compute ?? []), ...served].map((each) => ({ ...each, isCompute: true }));
  const processes = [...new Map([...drawing, ...computing].map((each) => [each.pid, each])).values()];
  const [memory, reasons] = [nvml.memory(handle), nvml.clockReasons(handle) ?? 0n];
  // An instance has no figures of its own but its memory.
  const ofCard = <Value>(read: (handle: Handle) => Value) => (device.isInstance ? null : read(handle));
  return {
    ...device,
    busy: ofCard(nvml.busy),
    memoryBytes: memory?.total ?? null,
    usedBytes: memory?.used ?? null,
    watts: inWatts(ofCard(nvml.milliwatts)),
    limitWatts: inWatts(ofCard(nvml.limitMilliwatts)),
    throttle: THROTTLES.find(([, bits]) => reasons & bits)?.[0] ?? null,
    processes: compute && processes,
    // Under MPS, its server is said to do all the work.
    shares: processes.length > 0 && served.length === 0 ? ofCard(() => readShares(nvml, handle)) : null,
  };
}

const write = (line: ReaderLine) => writeSync(1, `${JSON.stringify(line)}\n`);

function read(nvml: Nvml): void {
  const devices = listDevices(nvml);
  let [looks, cards] = [0, [] as CardReading[]];
  const look = () => {
    const isWhole = looks++ % LOOKS_A_SECOND === 0;
    cards = devices.map((device, at) => {
      const before = cards[at];
      if (isWhole || !before) return readDevice(nvml, device);
      return device.isInstance ? before : { ...before, busy: nvml.busy(device.handle) };
    });
    write({ cards });
    if (devices.length > 0) setTimeout(look, LOOK_MS);
  };
  look();
}

// A crash must leave no core file in the job's directory.
process.chdir('/');
try {
  read(openNvml());
} catch (error) {
  write({ problem: messageOf(error) });
}
