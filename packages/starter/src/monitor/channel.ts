// The monitor's end of TDP, which its meters share.
import type { Metric, MetricValues } from '@scansion/protocol';
import { matchesAttribute, type Tool } from '@scansion/tdp';
import { roundSample } from './precision.ts';

type Listener = (value: unknown, name: string) => void;

/** The starter refuses what is past its limits. The job's own series come first, so only the finest are lost. */
function dropWhenFull(): void {}

export class Channel {
  readonly #tool: Tool;
  readonly #listeners: { pattern: string; listener: Listener }[] = [];

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  /** Call it before `join`. A pattern is an attribute's name, or a prefix followed by `*`. */
  on(pattern: string, listener: Listener): void {
    this.#listeners.push({ pattern, listener });
  }

  /** Settles once the job has a process. */
  async join(): Promise<void> {
    this.#tool.onAttribute = (name, value) => {
      for (const { pattern, listener } of this.#listeners) if (matchesAttribute(pattern, name)) listener(value, name);
    };
    await this.#tool.request({ op: 'init', tool: 'monitor' });
    const patterns = this.#listeners.map(({ pattern }) => pattern);
    // An attribute that matched two subscriptions would be told twice.
    const widest = patterns.filter((one) => !patterns.some((other) => other !== one && matchesAttribute(other, one)));
    for (const name of widest) await this.#tool.request({ op: 'subscribe', name });
    await this.#tool.request({ op: 'get', name: 'pid' });
  }

  async sayReady(): Promise<void> {
    await this.#tool.request({ op: 'ready' });
  }

  put(name: string, value: unknown): void {
    this.#tool.request({ op: 'put', name, value }).catch(dropWhenFull);
  }

  send(focus: string, values: MetricValues): void {
    const samples = (Object.keys(values) as Metric[]).map((metric) => ({
      metric,
      focus,
      value: roundSample(metric, values[metric] ?? Number.NaN),
    }));
    this.#tool.request({ op: 'sample', values: samples }).catch(dropWhenFull);
  }

  close(): void {
    this.#tool.close();
  }
}
