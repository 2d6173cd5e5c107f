import pino from 'pino';

// A line that cannot be written, as on a full disk, is lost. It must not end the server.
process.stderr.on('error', () => {});

/** Never give it a request, a header or a URL: they carry tokens, tickets and cookies. */
export const log = pino({ base: null, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
