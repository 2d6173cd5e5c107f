// Workers and their threads share the cores, so neither is best by itself. A count of threads is judged by the best
// throughput that any count of workers has with it.
import { formatCount } from '@scansion/protocol';
import { THREADS_KNOB, WORKERS_KNOB } from '../knob-names.ts';
import { farm } from '../patterns/farm/index.ts';
import { meanOf } from '../reading.ts';
import type { StarterAnalysis } from '../starter-analysis.ts';
import { countKnobOf, limitOf, type StarterState } from '../starter-state.ts';
import { presentOf, YOUNG_SECONDS } from './experience.ts';
import { LEAST_EFFECT } from './gain.ts';

const MEASURED_SECONDS = 2.5;

/** The setting with the best throughput so far, and whether the present one is known to come close. */
export function bestSettingOf(state: StarterState) {
  const threads = countKnobOf(state, THREADS_KNOB)?.value;
  const all = [...Object.entries(state.byThreads), [threads, state.experience] as const].flatMap(
    ([each, experience]) => {
      const latest = new Map(experience?.points.map((point) => [point.workers, point]));
      return [...latest.values()].map(({ workers, throughput }) => ({ threads: Number(each), workers, throughput }));
    },
  );
  const [best] = all
    .filter(({ throughput }) => throughput.unit === all.at(-1)?.throughput.unit)
    .sort((a, b) => b.throughput.value - a.throughput.value);
  const present = presentOf(state.experience, state.turnedSeconds)?.throughput.value ?? 0;
  return best && { ...best, isMatched: present * LEAST_EFFECT >= best.throughput.value };
}

/** Ask only once no other count of workers is worth a try. */
export function nextThreads(starter: StarterAnalysis): { to: number; why: string } | undefined {
  const { state, history } = starter;
  const [knob, best, { load }] = [countKnobOf(state, THREADS_KNOB), bestSettingOf(state), starter.model.of(farm)];
  const present = presentOf(state.experience, state.turnedSeconds)?.throughput;
  if (!knob?.available || !best || !load || !present || present.toSeconds - present.fromSeconds < MEASURED_SECONDS)
    return undefined;
  if (starter.draining || !starter.actingRules.some(({ reads }) => reads.includes(`knob.${THREADS_KNOB}`)))
    return undefined;

  const tried = [knob.value, ...Object.keys(state.byThreads).map(Number)];
  const cores = meanOf(history.window, 'cpu.usableCores') ?? 1;
  const mostWorkers = Math.min(limitOf(state, WORKERS_KNOB), load.workersInMemory);
  // The fewest threads that fill the cores: with as many workers as there may be, and with those that proved best.
  const filling = [mostWorkers, load.workers].map((workers) => Math.max(1, Math.floor(cores / workers)));
  const usesThreads = tried.length > 1 || meanOf(history.window, 'team.blasThreads') !== undefined;
  const to = usesThreads
    ? filling.find((threads) => !tried.includes(threads) && threads < Math.max(...tried))
    : undefined;
  if (to)
    return {
      to,
      why: `Trying ${formatCount(to, 'thread')} for each worker, which may be faster with another count of workers.`,
    };
  if (best.isMatched || best.threads === knob.value || state.atSeconds < state.turnedSeconds + YOUNG_SECONDS)
    return undefined;
  return {
    to: best.threads,
    why: `No count of workers was as fast as ${best.workers} with ${formatCount(best.threads, 'thread')} each.`,
  };
}
