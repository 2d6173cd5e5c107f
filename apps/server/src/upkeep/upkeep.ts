// The store's background work, one piece at a time. A piece that fails is logged, and tried again in its next turn.
import { dirname } from 'node:path';
import { messageOf } from '@scansion/protocol';
import type { JobChange, Ledger } from '../jobs/ledger.ts';
import { log } from '../log.ts';
import { discardCopies } from '../store/compaction.ts';
import type { Database } from '../store/database.ts';
import { keepReserve } from '../store/reserve.ts';
import { eraseRemoved } from './erasure.ts';
import { type Keeping, Retention } from './retention.ts';
import { addSummaries, BLOCKS_A_SUMMARY } from './summarise.ts';

const RETENTION_MS = 60_000;

export interface Upkeep {
  /** Takes the text of the runs removed so far out of the store's file. Says whether it could. */
  erase(): Promise<boolean>;
  stop(): void;
}

/** `learned` resolves when the job models have seen every ended job. */
export function keepUp(database: Database, ledger: Ledger, keeping: Keeping, learned: () => Promise<void>): Upkeep {
  let tail = Promise.resolve(true);
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  const inTurn = (what: string, work: () => Promise<void>) => {
    tail = tail.then(work).then(
      () => true,
      (error) => {
        if (!isStopped) log.error({ cause: messageOf(error) }, `Could not ${what}`);
        return false;
      },
    );
    return tail;
  };
  const erase = () => inTurn('erase the text of removed runs', () => eraseRemoved(database));

  const summarised = new Map<string, number>();
  const notice = ({ id, ended }: JobChange) => {
    const snapshot = ended ?? ledger.running.get(id);
    const due = Math.floor((snapshot?.sampleLog.blocks ?? 0) / BLOCKS_A_SUMMARY);
    if (snapshot && due > (summarised.get(id) ?? 0)) {
      summarised.set(id, due);
      void inTurn('summarise a long job', () => addSummaries(database, snapshot));
    }
    if (ended) summarised.delete(id);
  };
  ledger.on('changed', notice);

  const retention = new Retention(database, ledger, keeping);
  const retain = async () => {
    keepReserve(dirname(database.file));
    await learned();
    await erase();
    await inTurn('free disk', () => retention.enforce());
    if (!isStopped) timer = setTimeout(retain, RETENTION_MS).unref();
  };
  discardCopies(database.file);
  void retain();

  // What is under way ends at its next statement, which the closed store refuses.
  const stop = () => {
    isStopped = true;
    clearTimeout(timer);
    ledger.off('changed', notice);
  };
  return { erase, stop };
}
