// Format 3 adds what serving a peer takes: the terms of its token, and the frames that it has yet to get.
export const FORMAT_3 = `
  CREATE TABLE offers (name VARCHAR NOT NULL, terms VARCHAR NOT NULL);
  CREATE TABLE outbox (job_key INTEGER NOT NULL, place DOUBLE NOT NULL, starter VARCHAR NOT NULL, frame VARCHAR NOT NULL);`;
