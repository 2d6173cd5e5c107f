// What all the patterns' models make of one starter at one sample. Each is fitted when it is first asked.
import type { KnobValue, Model } from '@scansion/protocol';
import type { Reading } from '../reading.ts';
import type { StarterState } from '../starter-state.ts';
import { PATTERN_MODELS } from './index.ts';
import type { Fit, HostWindow, MemoryFit, PatternModel, Situation } from './pattern.ts';

export class JobModel implements Situation {
  readonly state: StarterState;
  readonly window: readonly Reading[];
  readonly peers: readonly HostWindow[] | null;
  readonly #fits = new Map<PatternModel, Fit>();

  constructor(state: StarterState, window: readonly Reading[], peers: readonly HostWindow[] | null = []) {
    // A copy, since a model is read again later.
    this.state = { ...state };
    this.window = window;
    this.peers = peers;
  }

  of<Own>(model: PatternModel<Own>): Own & Fit {
    if (!this.#fits.has(model)) this.#fits.set(model, model.fit(this));
    return this.#fits.get(model) as Own & Fit;
  }

  /** Undefined for a knob that no model speaks of. */
  predictGain(knob: string, value: KnobValue): number | undefined {
    return this.#first((fit) => fit.predictGain?.(knob, value));
  }

  predictInterval(knob: string, value: KnobValue): [number, number] | undefined {
    return this.#first((fit) => fit.predictInterval?.(knob, value));
  }

  get chart(): (() => Model) | undefined {
    return this.#first((fit) => fit.chart);
  }

  get memory(): MemoryFit | undefined {
    return this.#first((fit) => fit.memory);
  }

  get workersHeldByMemory(): number | undefined {
    return this.#first((fit) => fit.workersHeldByMemory?.());
  }

  #first<Answer>(ask: (fit: Fit) => Answer | undefined): Answer | undefined {
    for (const model of PATTERN_MODELS) {
      const answer = ask(this.of(model));
      if (answer !== undefined) return answer;
    }
    return undefined;
  }
}
