import pino from 'pino';

/** Never give it a request, a header or a URL: they carry tokens, tickets and cookies. */
export const log = pino({ base: null, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
