// Whether this process may sample others.
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { attempt } from '@scansion/procfs';
import { SAMPLING_ADVICE, type SamplingObstacle } from '@scansion/protocol';
import { PerfEvent } from './perf-event.ts';

const { EACCES, EPERM } = constants.errno;
const read = (path: string) => attempt(() => readFileSync(path, 'latin1')) ?? '';

/** systemd's filters kill a process for a call that they do not allow, where a container's only refuse it. */
const mayBeKilled = () => Boolean(process.env.INVOCATION_ID) && /^Seccomp:\s*2/m.test(read('/proc/self/status'));

export function findSamplingObstacle(): SamplingObstacle | null {
  const wish = process.env.SCANSION_SAMPLING;
  if (wish === '0') return 'switched-off';
  if (wish !== '1' && mayBeKilled()) return 'service-filter';
  const event = PerfEvent.open(0, { hertz: 1, stackBytes: 8, seconds: 1 });
  if (event instanceof PerfEvent) event.close();
  if (event instanceof PerfEvent) return null;
  if (event.step === 'map') return 'locked-memory';
  if (![EACCES, EPERM].includes(event.errno)) return 'unsupported';
  return Number(read('/proc/sys/kernel/perf_event_paranoid')) > 2 ? 'paranoid' : 'forbidden';
}

export function explainObstacle(obstacle: SamplingObstacle): string {
  const { cause, cure } = SAMPLING_ADVICE[obstacle];
  return `The job's code is not sampled: ${cause}. This would allow it: ${cure}.`;
}
