// The monitor's view of the job's parallel pattern, declared or recognised, and of the knobs that it turns itself.
import {
  addTaskCounts,
  FARM_FOCUS,
  LIMITS,
  type MetricValues,
  type Pattern,
  type Status,
  shiftSpan,
  type Work,
} from '@scansion/protocol';
import type { RankWatch } from '../mpi/ranks.ts';
import { AffinityKnob } from '../patterns/affinity.ts';
import { DeclaredWork } from '../patterns/declared.ts';
import { FarmRecogniser, type FarmSettings } from '../patterns/recogniser.ts';
import { ShellPipeline } from '../patterns/shell-pipeline.ts';
import type { Family } from '../process/family.ts';
import type { HostMeter } from './host.ts';
import type { WatchedProcess } from './watched-process.ts';

type Put = (attribute: string, value: unknown) => void;

export const PATTERN_ATTRIBUTES = ['pattern', 'fallbacks', 'request.workers', 'request.affinity', 'work.*'];

const nowSeconds = () => performance.now() / 1000;

export class PatternWatch {
  readonly #put: Put;
  readonly #farms: FarmRecogniser;
  readonly #declared = new DeclaredWork();
  readonly #pipes = new ShellPipeline();
  readonly #affinity: AffinityKnob;
  readonly #ranks: RankWatch;

  constructor(put: Put, family: Pick<Family, 'members'>, farms: FarmSettings, ranks: RankWatch) {
    this.#ranks = ranks;
    this.#put = put;
    this.#farms = new FarmRecogniser(put, farms);
    this.#affinity = new AffinityKnob(() => family.members(), farms.watchdog);
  }

  hear(name: string, value: unknown): void {
    if (name === 'request.workers') this.#farms.request(Number(value));
    else if (name === 'pattern') this.#declared.lastStage = (value as Pattern).stages?.at(-1);
    else if (name === 'fallbacks') {
      const { workers, affinity } = value as Status['fallbacks'];
      this.#farms.setFallback(typeof workers === 'number' ? workers : undefined);
      this.#affinity.setFallback(affinity?.toString());
    } else if (name === 'request.affinity') {
      this.#affinity.request(String(value));
      this.#putAffinity();
    } else {
      this.#declared.report(name, value as Work, nowSeconds());
      this.#farms.standAside();
    }
  }

  look(processes: WatchedProcess[], alive: WatchedProcess[], host: HostMeter): void {
    // One pattern at a time: a declared one, else ranks, else a farm, else the pipes that may feed any of them.
    const isDeclared = this.#declared.isActive;
    const ranks = isDeclared ? undefined : this.#ranks.pattern;
    if (!isDeclared) this.#farms.look(ranks ? [] : processes, host.usableCores);
    const isTaken = isDeclared || ranks || this.#farms.isActive;
    this.#pipes.look(isTaken ? [] : alive);
    const recognised = ranks ?? this.#pipes.pattern;
    if (recognised) this.#put('pattern', recognised);
    this.#affinity.look(host.allowedCpus);
    this.#putAffinity();
    const taskCount = addTaskCounts([this.#farms.taskCount ?? [], this.#declared.taskCount ?? []].flat());
    if (taskCount) this.#put('taskCount', taskCount);
  }

  /** This sample's values by focus. It also puts the tasks' spans, on the job's clock, which now says `atSeconds`. */
  take(atSeconds: number, seconds: number, jobCores: number): [string, MetricValues][] {
    const values: [string, MetricValues][] = [
      [FARM_FOCUS, this.#farms.take()],
      ...this.#declared.take(jobCores),
      ...this.#pipes.take(seconds),
    ];
    const spans = [...this.#farms.takeSpans(), ...this.#declared.takeSpans()].slice(0, LIMITS.spansPerFrame);
    const shifted = spans.map((span) => shiftSpan(span, atSeconds - nowSeconds()));
    if (shifted.length > 0) this.#put('spans', shifted);
    return values;
  }

  close(): void {
    this.#farms.close();
  }

  #putAffinity(): void {
    const { knob } = this.#affinity;
    if (knob) this.#put(`knob.${knob.name}`, knob);
  }
}
