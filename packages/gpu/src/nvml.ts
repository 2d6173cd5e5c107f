// The calls of NVIDIA's management library that we use. Only the reader's process loads it. The tests' stand-in is built
// on nvml.h, so they check these signatures and offsets against that.
import koffi from 'koffi';
import { LIBRARY } from './feed.ts';

const [SUCCESS, NOT_FOUND, INSUFFICIENT_SIZE, FUNCTION_NOT_FOUND] = [0, 6, 7, 13];
const TEXT_BYTES = 96;
/** The bytes of nvmlProcessInfo_v2_t and of nvmlProcessUtilizationSample_t. */
const [PROCESS_BYTES, SAMPLE_BYTES] = [24, 32];
const NOT_AVAILABLE = 2n ** 64n - 1n;
const MOST_TRIES = 3;

export type Handle = bigint;
type Call = (...values: unknown[]) => number;

/** `fill` is given a count and the room for that many. Null if the driver does not tell. */
function readList(rowBytes: number, fill: (count: Uint32Array, rows: Buffer) => number): Buffer[] | null {
  const count = Uint32Array.of(0);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    // Processes may start between two calls.
    const room = (count[0] ?? 0) + 128;
    const rows = Buffer.alloc(room * rowBytes);
    count[0] = room;
    const code = fill(count, rows);
    if (code === INSUFFICIENT_SIZE) continue;
    if (code !== SUCCESS) return code === NOT_FOUND ? [] : null;
    return Array.from({ length: Math.min(room, count[0]) }, (_, at) => rows.subarray(at * rowBytes));
  }
  return null;
}

/** Throws if it cannot be loaded or started. A call that fails gives null. */
export function openNvml() {
  const library = koffi.load(LIBRARY);
  /** The first of these that this driver has. */
  const bind = (parameters: string[], ...names: string[]): Call => {
    for (const name of names) {
      try {
        return library.func(`nvml${name}`, 'int', parameters);
      } catch {}
    }
    return () => FUNCTION_NOT_FOUND;
  };
  const [handle, out] = ['uintptr_t', 'void *'];
  const asks = <Value>(bytes: number, decode: (answer: Buffer) => Value, parameters: string[], ...names: string[]) => {
    const call = bind([...parameters, out], ...names);
    return (...values: unknown[]) => {
      const answer = Buffer.alloc(bytes);
      return call(...values, answer) === SUCCESS ? decode(answer) : null;
    };
  };
  const count = (parameters: string[], name: string) => asks(4, (answer) => answer.readUInt32LE(), parameters, name);
  const wide = (parameters: string[], ...names: string[]) =>
    asks(8, (answer) => answer.readBigUInt64LE(), parameters, ...names);
  const text = (name: string) => {
    const call = bind([handle, out, 'uint'], name);
    return (device: Handle) => {
      const answer = Buffer.alloc(TEXT_BYTES);
      return call(device, answer, TEXT_BYTES) === SUCCESS ? (answer.toString().split('\0')[0] ?? '') : null;
    };
  };
  // Some drivers of release 535 give _v3 a longer structure than the header has. That of _v2 has never changed.
  const processes = (kind: string) => {
    const name = `DeviceGet${kind}RunningProcesses`;
    const call = bind([handle, out, out], `${name}_v2`, `${name}_v3`);
    return (device: Handle) =>
      readList(PROCESS_BYTES, (size, rows) => call(device, size, rows))?.map((row) => {
        const bytes = row.readBigUInt64LE(8);
        return {
          pid: row.readUInt32LE(0),
          memoryBytes: bytes === NOT_AVAILABLE || bytes === 0n ? null : Number(bytes),
        };
      }) ?? null;
  };
  const samples = bind([handle, out, out, 'uint64_t'], 'DeviceGetProcessUtilization');
  const migMode = bind([handle, out, out], 'DeviceGetMigMode');

  const code = bind([], 'Init_v2')();
  if (code !== SUCCESS) throw new Error(library.func('nvmlErrorString', 'str', ['int'])(code));
  return {
    cardCount: count([], 'DeviceGetCount_v2'),
    card: wide(['uint'], 'DeviceGetHandleByIndex_v2'),
    instanceCount: count([handle], 'DeviceGetMaxMigDeviceCount'),
    instance: wide([handle, 'uint'], 'DeviceGetMigDeviceHandleByIndex'),
    isSplit(device: Handle) {
      const [current, pending] = [Uint32Array.of(0), Uint32Array.of(0)];
      return migMode(device, current, pending) === SUCCESS && current[0] === 1;
    },
    uuid: text('DeviceGetUUID'),
    model: text('DeviceGetName'),
    busy: asks(8, (answer) => Math.min(1, answer.readUInt32LE(0) / 100), [handle], 'DeviceGetUtilizationRates'),
    memory: asks(
      24,
      (answer) => ({ total: Number(answer.readBigUInt64LE(0)), used: Number(answer.readBigUInt64LE(16)) }),
      [handle],
      'DeviceGetMemoryInfo',
    ),
    milliwatts: count([handle], 'DeviceGetPowerUsage'),
    limitMilliwatts: count([handle], 'DeviceGetEnforcedPowerLimit'),
    clockReasons: wide([handle], 'DeviceGetCurrentClocksEventReasons', 'DeviceGetCurrentClocksThrottleReasons'),
    computeProcesses: processes('Compute'),
    graphicsProcesses: processes('Graphics'),
    mpsProcesses: processes('MPSCompute'),
    /** Those after this time, in microseconds since 1970. */
    samples: (device: Handle, since: bigint) =>
      readList(SAMPLE_BYTES, (size, rows) => samples(device, rows, size, since))?.map((row) => ({
        pid: row.readUInt32LE(0),
        share: Math.min(1, row.readUInt32LE(16) / 100),
      })) ?? null,
  };
}

export type Nvml = ReturnType<typeof openNvml>;
