// A problem that is split until its parts are small: how small.
import type { KnobValue } from '@scansion/protocol';
import { CUTOFF_KNOB } from '../../knob-names.ts';
import { countKnobOf, limitOf } from '../../starter-state.ts';
import { chunkLoadOf } from '../farm/chunks.ts';
import { number, type PatternModel, type Situation } from '../pattern.ts';
import { bestCutoff, cutoffLoadOf, predictCutoffGain } from './cutoff.ts';

function fit({ state, window }: Situation) {
  const cutoff = countKnobOf(state, CUTOFF_KNOB);
  const chunks = cutoff?.available && state.pattern?.kind !== 'pipeline' ? chunkLoadOf(window) : undefined;
  const leaves = chunks && cutoff && cutoffLoadOf(chunks, cutoff.value);
  return {
    leaves,
    best: leaves && bestCutoff(leaves, limitOf(state, CUTOFF_KNOB)),
    predictGain: (knob: string, value: KnobValue | undefined) =>
      knob === CUTOFF_KNOB && typeof value === 'number' ? leaves && predictCutoffGain(leaves, value) : undefined,
  };
}

export const divideAndConquer: PatternModel<ReturnType<typeof fit>> = {
  fit,
  variables: {
    'farm.cutoff': number(
      'count',
      'The value of the cutoff knob, where work is in proportion to size.',
      (_, { leaves }) => leaves?.cutoff,
    ),
    'model.bestCutoff': number(
      'count',
      'Cutoff at which the work that is left takes the least time.',
      (_, { best }) => best,
    ),
    'model.gainAtBestCutoff': number(
      'gain',
      'Predicted throughput with that cutoff, over the present one.',
      (_, { best, predictGain }) => predictGain(CUTOFF_KNOB, best),
    ),
  },
};
