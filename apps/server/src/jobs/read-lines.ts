// Frames as they travel, a JSON line each. One that is not valid is refused alone.
import { type Frame, formatBytes, LIMITS, Refusal } from '@scansion/protocol';
import { frameSchema, parse } from '@scansion/protocol/schemas';
import { compile } from 'zod';
import { log } from '../log.ts';
import { maskFrame } from './masking.ts';

const quickFrameSchema = compile(frameSchema);

export function readLines(job: string, lines: string[]): { valid: Frame[]; refused: string[] } {
  const valid: Frame[] = [];
  const refused: string[] = [];
  for (const [index, line] of lines.entries()) {
    const what = `Line ${index + 1} of the batch`;
    const bytes = Buffer.byteLength(line);
    if (bytes > LIMITS.frameBytes) {
      refused.push(
        `${what} is ${formatBytes(bytes)}, over the ${formatBytes(LIMITS.frameBytes)} limit. Split the frame.`,
      );
      continue;
    }
    try {
      valid.push(maskFrame(parse(quickFrameSchema, JSON.parse(line), what)));
    } catch (error) {
      refused.push(error instanceof Refusal ? error.message : `${what} is not JSON. Send one JSON object a line.`);
    }
  }
  if (refused.length > 0) log.warn({ job, count: refused.length }, 'Refused frames');
  return { valid, refused };
}
