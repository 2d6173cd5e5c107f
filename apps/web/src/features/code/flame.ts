// From a call tree to the boxes of its flame graph.
import type { CallTree } from '@scansion/protocol';

/** The frame above all others, which stands for every sample. */
export const ALL = -1;

export interface Frame {
  /** Its index in the tree's nodes, or ALL. */
  node: number;
  name: string;
  place: string;
  depth: number;
  /** As shares of the graph's width. */
  left: number;
  width: number;
  /** As shares of all samples: with what it calls, and without. */
  share: number;
  ownShare: number;
  /** Whether it is a caller of the frame that is zoomed to. */
  above: boolean;
}

/** A narrower box would be a pixel or two. Zooming in brings it back. */
const LEAST_WIDTH = 0.003;

/** Callers before what they call, the widest first. `zoom` fills the width, under its callers. */
export function framesOf({ nodes, functions }: CallTree, zoom: number): Frame[] {
  const totals = new Map<number, number>();
  const children = new Map<number, number[]>();
  const totalOf = (node: number) => totals.get(node) ?? 0;
  // A parent is an earlier node. One that is not is taken for a root, or the walk could go round for ever.
  const parentOf = (node: number) => {
    const parent = nodes[node]?.[0] ?? ALL;
    return parent < node ? parent : ALL;
  };
  for (let node = nodes.length - 1; node >= 0; node--) {
    const parent = parentOf(node);
    totals.set(node, totalOf(node) + (nodes[node]?.[2] ?? 0));
    totals.set(parent, totalOf(parent) + totalOf(node));
    children.set(parent, [node, ...(children.get(parent) ?? [])]);
  }
  if (totalOf(ALL) === 0) return [];

  const top = totalOf(zoom) > 0 ? zoom : ALL;
  const frames: Frame[] = [];
  function add(node: number, depth: number, left: number, width: number, above: boolean): void {
    const [, index = -1, ownSamples = 0] = nodes[node] ?? [];
    const { name, place } = functions[index] ?? { name: node === ALL ? 'all samples' : 'unknown', place: '' };
    const [share, ownShare] = [totalOf(node) / totalOf(ALL), ownSamples / totalOf(ALL)];
    frames.push({ node, name, place, depth, left, width, share, ownShare, above });
  }
  function descend(node: number, depth: number, left: number): void {
    add(node, depth, left, totalOf(node) / totalOf(top), false);
    let edge = left;
    for (const child of (children.get(node) ?? []).toSorted((a, b) => totalOf(b) - totalOf(a))) {
      const width = totalOf(child) / totalOf(top);
      if (width >= LEAST_WIDTH) descend(child, depth + 1, edge);
      edge += width;
    }
  }
  const callers: number[] = [];
  for (let node = top; node !== ALL; node = parentOf(node)) callers.unshift(parentOf(node));
  for (const [depth, node] of callers.entries()) add(node, depth, 0, 1, true);
  descend(top, callers.length, 0);
  return frames;
}
