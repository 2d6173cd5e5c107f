import { LIMITS, type Output } from '@scansion/protocol';
import type { Reader } from './database.ts';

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

/** How much a job had written by a moment. Zero if that part of its output is no longer kept. */
export async function readOutputChars(reader: Reader, jobKey: number, atSeconds: number): Promise<number> {
  // Pieces are in the order that they came, which with several starters is not quite that of their times.
  const [row] = await reader.read<{ chars: number | null }>(
    `SELECT least(max(to_char) FILTER (at_seconds <= $2), min(from_char) FILTER (at_seconds > $2)) AS chars
     FROM output WHERE job_key = $1 HAVING min(at_seconds) <= $2`,
    [jobKey, atSeconds],
  );
  return row?.chars ?? 0;
}
