import type { ProcessRow } from '@scansion/protocol';

export interface Branch<Row> {
  process: Row;
  depth: number;
}

/** Every process once, each under its parent. One whose parent is not listed is a root. */
export function treeOrder<Row extends Pick<ProcessRow, 'pid' | 'parentPid'>>(processes: Row[]): Branch<Row>[] {
  const byPid = processes.toSorted((a, b) => a.pid - b.pid);
  const pids = new Set(byPid.map(({ pid }) => pid));
  const placed = new Set<Row>();
  const branches: Branch<Row>[] = [];
  function place(process: Row, depth: number): void {
    if (placed.has(process)) return;
    placed.add(process);
    branches.push({ process, depth });
    for (const child of byPid) if (child.parentPid === process.pid) place(child, depth + 1);
  }
  for (const process of byPid) if (!pids.has(process.parentPid)) place(process, 0);
  // A reused pid can make a ring, which has no root.
  for (const process of byPid) place(process, 0);
  return branches;
}
