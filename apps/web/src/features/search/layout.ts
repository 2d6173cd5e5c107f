// Where each node of the search is drawn. A node shares its row with its first child, so a new node never moves those above it.
import type { SearchNode } from '@scansion/protocol';

export interface Placed {
  node: SearchNode;
  /** From its parent up to the top. */
  ancestors: SearchNode[];
  row: number;
  /** How far below its parent it is: in the tree, and in the outline of a phone, which gives each node a line. */
  rowsBelowParent: number;
  linesBelowParent: number;
}

/** The machine's parts come first, since that branch is the longest. */
function byFocus(a: SearchNode, b: SearchNode): number {
  const isMachine = ({ focus }: SearchNode) => Number(focus.startsWith('/Machine/'));
  return isMachine(b) - isMachine(a) || a.focus.localeCompare(b.focus, 'en', { numeric: true });
}

/** In reading order: each node, then all that refine it. */
export function layOut(nodes: readonly SearchNode[]): Placed[] {
  const keys = new Set(nodes.map(({ key }) => key));
  const parentOf = ({ parent }: SearchNode) => (parent !== null && keys.has(parent) ? parent : null);
  const placed: Placed[] = [];
  let row = 0;
  function placeChildren(ancestors: SearchNode[]): void {
    const [parentRow, parentLine] = [row, placed.length - 1];
    const children = nodes.filter((node) => parentOf(node) === (ancestors[0]?.key ?? null));
    // They come ranked by their share, and would swap places under the pointer.
    if (ancestors.length > 0) children.sort(byFocus);
    for (const [index, node] of children.entries()) {
      if (index > 0) row++;
      const linesBelowParent = placed.length - parentLine;
      placed.push({ node, ancestors, row, rowsBelowParent: row - parentRow, linesBelowParent });
      placeChildren([node, ...ancestors]);
    }
  }
  placeChildren([]);
  return placed;
}
