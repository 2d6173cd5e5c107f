// Blocks and summaries are fetched through an index, by one number made of the job's key and that of the first block.
import type { Reader } from '../store/transaction.ts';

const ROWS_A_PAGE = 64;

/** With a block every two seconds, a job reaches this many in a year. */
const MOST_BLOCKS = 2 ** 24;

export const addressOf = (jobKey: number, block: number) => jobKey * MOST_BLOCKS + block;

/** In the order of the blocks' numbers, which are given in that order too. */
export async function* fetchRows<Row>(
  reader: Reader,
  table: string,
  columns: string,
  jobKey: number,
  blocks: number[],
) {
  for (let at = 0; at < blocks.length; at += ROWS_A_PAGE) {
    const addresses = blocks.slice(at, at + ROWS_A_PAGE).map((block) => addressOf(jobKey, block));
    const rows = await reader.read<Row & { block: number }>(
      `SELECT (address % ${MOST_BLOCKS})::INTEGER AS block, ${columns} FROM ${table} WHERE address IN (${addresses})`,
    );
    yield* rows.sort((a, b) => a.block - b.block);
  }
}
