import { formatBytes, LIMITS, Refusal, type RefusalCode } from '@scansion/protocol';
import type { ErrorRequestHandler } from 'express';
import { toRefusal } from '../faults.ts';

export const STATUS: Record<RefusalCode, number> = {
  'bad-input': 400,
  unauthorized: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  'too-many': 429,
  unavailable: 503,
  timeout: 504,
};

export const answerError: ErrorRequestHandler = (error, _request, response, _next) => {
  const { code, message, at } = fromExpress(error) ?? toRefusal(error);
  if (response.headersSent) return void response.destroy();
  if (code === 'too-many') response.set('Retry-After', '1');
  response.status(STATUS[code]).json({ error: { code, message, at } });
};

/** The parser's own messages quote the body, which may hold a token. */
function fromExpress(error: { type?: string; status?: number; limit?: number }): Refusal | undefined {
  if (error.type === 'entity.too.large') {
    return new Refusal(
      'too-large',
      `The request's body is over ${formatBytes(error.limit ?? LIMITS.requestBytes)}. Send less.`,
    );
  }
  if (error.type === 'entity.parse.failed') {
    return new Refusal('bad-input', "The request's body is not valid JSON. Send one JSON object.");
  }
  if (error.status === undefined || error.status >= 500) return undefined;
  return new Refusal('bad-input', 'The request could not be read. Percent-encode its path, and send JSON as UTF-8.');
}
