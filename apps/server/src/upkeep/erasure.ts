import { compactStore, isAway } from '../store/compaction.ts';
import type { Database } from '../store/database.ts';

/** Rewrites the store's file, if it still has the bytes of a removed run or waits to come back from another disk. */
export async function eraseRemoved(database: Database): Promise<void> {
  const due = await database.read('SELECT 1 FROM erasures LIMIT 1');
  if (due.length > 0 || isAway(database.file)) await compactStore(database);
}
