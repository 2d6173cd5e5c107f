export type RefusalCode =
  | 'bad-input'
  | 'unauthorized'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'too-large'
  | 'too-many'
  | 'timeout'
  | 'unavailable';

/** An expected failure. Its message is for the user, and names the cause and the fix. */
export class Refusal extends Error {
  readonly code: RefusalCode;

  /** The field of the request that is at fault, and the cause without that field's name. */
  readonly at: { field: string; cause: string } | undefined;

  constructor(code: RefusalCode, message: string, at?: Refusal['at']) {
    super(message);
    this.at = at;
    this.code = code;
  }
}

/** How a request over any socket is answered. */
export type Reply<Result = object> =
  ({ ok: true } & Result) | { ok: false; error: { code: RefusalCode; message: string } };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function failure(error: unknown): Reply<never> {
  const code = error instanceof Refusal ? error.code : 'unavailable';
  return { ok: false, error: { code, message: messageOf(error) } };
}

export function unwrap<Result>(reply: Reply<Result>): Result {
  if (!reply.ok) throw new Refusal(reply.error.code, reply.error.message);
  return reply;
}
