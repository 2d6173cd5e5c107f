import { inspect } from 'node:util';

const PREVIEW_CHARS = 80;

function preview(value: unknown): string {
  try {
    const text = inspect(value, { depth: 1, maxArrayLength: 8, breakLength: Infinity, compact: true });
    return text.length > PREVIEW_CHARS ? `${text.slice(0, PREVIEW_CHARS)}…` : text;
  } catch {
    // A buffer that has been transferred cannot be inspected.
    return typeof value;
  }
}

/** One item could not be done. `cause` is what the task threw, or what went wrong around it. */
export class TaskError extends Error {
  override readonly name = 'TaskError';
  /** The item's place in the input, from 0. */
  readonly index: number;
  /** What the failing task was given. */
  readonly item: unknown;
  /** The stage's name, in a pipeline. */
  readonly stage: string | undefined;

  constructor(failure: { index: number; item: unknown; stage?: string | undefined; cause: unknown }) {
    const { index, item, stage, cause } = failure;
    const reason = cause instanceof Error ? cause.message : preview(cause);
    super(`Item ${index} (${preview(item)}) failed${stage ? ` in stage ${stage}` : ''}: ${reason}`, { cause });
    this.index = index;
    this.item = item;
    this.stage = stage;
  }
}
