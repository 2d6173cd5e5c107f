// Gathers sampled stacks into a call tree that fits a frame. Names come from the job, and may be anything.
import { type CallTree, LIMITS, type Profile } from '@scansion/protocol';

/** The names of one tree take at most this much of a frame. */
const NAME_BYTES = LIMITS.frameBytes / 4;
/** While gathering. Past it, new calls are put down to their callers. */
const MOST_NODES = 100_000;
export const ROOT = -1;

/** Text within a limit, with no control characters and no half of a pair. */
export function fitText(text: string, length: number): string {
  const cut = text.length > length ? `${text.slice(0, length - 1)}…` : text;
  return cut.replace(/[\p{Cc}\p{Cs}]/gu, '\ufffd');
}

interface SampledFunction {
  name: string;
  place: string;
  samples: number;
}

interface Node {
  index: number;
  parent: Node | undefined;
  called: SampledFunction;
  samples: number;
}

export class CallTreeBuilder {
  samples = 0;
  readonly #functions = new Map<string, SampledFunction>();
  readonly #nodes: Node[] = [];
  readonly #indexes = new Map<string, number>();

  /** The node for a call of this function from `parent`, which is an earlier answer or ROOT. */
  call(parent: number, name: string, place: string): number {
    const key = `${name}\0${place}`;
    const known = this.#indexes.get(`${parent}\0${key}`);
    if (known !== undefined) return known;
    const index = this.#nodes.length;
    if (index >= MOST_NODES) return parent;
    const called = this.#functions.get(key) ?? {
      name: fitText(name, LIMITS.nameLength),
      place: fitText(place, LIMITS.nameLength),
      samples: 0,
    };
    this.#functions.set(key, called);
    this.#indexes.set(`${parent}\0${key}`, index);
    this.#nodes.push({ index, parent: this.#nodes[parent], called, samples: 0 });
    return index;
  }

  /** Samples that found the function itself running. Among the hot functions, they count for `creditedTo`. */
  count(index: number, samples: number, creditedTo = index): void {
    const node = this.#nodes[index];
    if (!node) return;
    node.samples += samples;
    (this.#nodes[creditedTo] ?? node).called.samples += samples;
    this.samples += samples;
  }

  hot(): Profile['hot'] {
    return [...this.#functions.values()]
      .filter(({ samples }) => samples > 0)
      .sort((a, b) => b.samples - a.samples)
      .slice(0, LIMITS.hotFunctions)
      .map(({ name, place, samples }) => ({ name, place, share: Math.min(1, samples / this.samples) }));
  }

  /** Keeps the calls with the most samples, and folds the rest into their callers. */
  prune(): Omit<CallTree, 'profile'> {
    const kept = this.#largest();
    const functions = new Map<SampledFunction, number>();
    const nodes: CallTree['nodes'] = [];
    const placeOf = new Map<Node | undefined, number>();
    let strays = 0;
    for (const node of this.#nodes) {
      let place = placeOf.get(node.parent) ?? ROOT;
      if (kept.has(node)) {
        const functionIndex = functions.get(node.called) ?? functions.size;
        functions.set(node.called, functionIndex);
        place = nodes.push([place, functionIndex, 0]) - 1;
      }
      placeOf.set(node, place);
      const row = nodes[place];
      if (row) row[2] += node.samples;
      else strays += node.samples;
    }
    const named = [...functions.keys()].map(({ name, place }) => ({ name, place }));
    if (strays > 0) nodes.push([ROOT, named.push({ name: '(others)', place: '' }) - 1, strays]);
    return { functions: named, nodes };
  }

  #largest(): Set<Node> {
    const totals = new Float64Array(this.#nodes.length);
    const totalOf = (node: Node) => totals[node.index] ?? 0;
    for (const node of this.#nodes.toReversed()) {
      totals[node.index] = totalOf(node) + node.samples;
      if (node.parent) totals[node.parent.index] = totalOf(node.parent) + totalOf(node);
    }
    const [kept, named] = [new Set<Node>(), new Set<SampledFunction>()];
    let bytes = 0;
    // The sort is stable, so a caller comes before a callee with the same total.
    for (const node of this.#nodes.filter(totalOf).sort((a, b) => totalOf(b) - totalOf(a))) {
      if (!named.has(node.called)) bytes += Buffer.byteLength(JSON.stringify(node.called));
      // One place is left for `(others)`.
      if (kept.size >= LIMITS.callTreeNodes - 1 || bytes > NAME_BYTES) break;
      named.add(node.called);
      kept.add(node);
    }
    return kept;
  }
}
