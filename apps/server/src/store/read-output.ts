import { LIMITS, type Output, type OutputPart } from '@scansion/protocol';
import type { Reader } from './transaction.ts';

/** The output up to `toChar`: what follows `afterChar` if that is little enough to show, or else the last of it. */
export async function readOutput(reader: Reader, jobKey: number, toChar: number, afterChar?: number): Promise<Output> {
  const shownFromChar = Math.max(0, toChar - LIMITS.outputCharsShown);
  const continues = afterChar !== undefined && afterChar >= shownFromChar;
  const fromChar = continues ? afterChar : shownFromChar;
  const rows = await reader.read<{ fromChar: number; text: string }>(
    `SELECT from_char AS fromChar, text FROM output WHERE job_key = ? AND to_char > ? AND to_char <= ?
     ORDER BY from_char`,
    [jobKey, fromChar, toChar],
  );
  const text = rows.map((row) => row.text.slice(Math.max(0, fromChar - row.fromChar))).join('');
  // The cut may fall inside a character.
  return { cut: !continues && fromChar > 0, continues, text: text.replace(/^\p{Cs}/u, '') };
}

/** What follows `fromChar`, or the oldest that is kept after it. It ends where a frame's output did, so on a whole character. */
export async function readOutputPart(
  reader: Reader,
  jobKey: number,
  fromChar: number,
  totalChars: number,
): Promise<OutputPart> {
  const rows = await reader.read<{ fromChar: number; toChar: number; text: string }>(
    `SELECT from_char AS fromChar, to_char AS toChar, text FROM output
     WHERE job_key = $1 AND to_char > $2 AND to_char <= $3
       AND from_char < (SELECT min(from_char) FROM output WHERE job_key = $1 AND to_char > $2) + $4
     ORDER BY from_char`,
    [jobKey, fromChar, totalChars, LIMITS.outputCharsShown],
  );
  const text = rows.map((row) => row.text.slice(Math.max(0, fromChar - row.fromChar))).join('');
  const cut = (rows[0]?.fromChar ?? totalChars) > fromChar;
  return { cut, continues: !cut, text, nextChar: rows.at(-1)?.toChar ?? totalChars, totalChars };
}
