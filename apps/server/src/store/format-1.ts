// The tables of format 1, which README.md describes. DuckDB finds a job's rows by their ranges, so only large rows
// have an index: a scan reads a row's neighbours with it.

/** DuckDB would spend each checkpoint trying to compress these again. */
const PACKED = 'BLOB USING COMPRESSION uncompressed';

export const FORMAT_1 = `
  CREATE TABLE migrations (version INTEGER NOT NULL, applied_at DOUBLE NOT NULL);
  CREATE TABLE tokens (
    name VARCHAR PRIMARY KEY, role VARCHAR NOT NULL, hash VARCHAR NOT NULL, created_at DOUBLE NOT NULL,
    hides_commands INTEGER NOT NULL);
  CREATE TABLE jobs (
    job_key INTEGER NOT NULL, id VARCHAR NOT NULL, name VARCHAR NOT NULL, owner VARCHAR NOT NULL,
    started_at DOUBLE NOT NULL, search_text VARCHAR NOT NULL, state VARCHAR NOT NULL, summary VARCHAR NOT NULL,
    closed_at DOUBLE, is_folded INTEGER NOT NULL);
  CREATE TABLE starters (
    job_key INTEGER NOT NULL, starter_key INTEGER NOT NULL, offset_seconds DOUBLE NOT NULL,
    identity VARCHAR NOT NULL);
  CREATE TABLE final_states (job_key INTEGER NOT NULL, state ${PACKED});
  CREATE TABLE actions (job_key INTEGER NOT NULL, id INTEGER NOT NULL, action VARCHAR NOT NULL);
  CREATE TABLE series (
    job_key INTEGER NOT NULL, series_key INTEGER NOT NULL, metric VARCHAR NOT NULL, focus VARCHAR NOT NULL,
    first_seconds DOUBLE NOT NULL);
  CREATE TABLE journal (
    job_key INTEGER NOT NULL, place INTEGER NOT NULL, starter_key INTEGER NOT NULL, seq DOUBLE NOT NULL,
    at_seconds DOUBLE NOT NULL, changes VARCHAR USING COMPRESSION uncompressed, samples ${PACKED}, spans ${PACKED});
  CREATE TABLE blocks (
    job_key INTEGER NOT NULL, block INTEGER NOT NULL, from_seconds DOUBLE NOT NULL, to_seconds DOUBLE NOT NULL,
    checkpoint_seconds DOUBLE, samples ${PACKED}, changes ${PACKED}, spans ${PACKED}, address BIGINT NOT NULL);
  CREATE INDEX blocks_by_address ON blocks (address);
  CREATE TABLE summaries (
    job_key INTEGER NOT NULL, bucket_seconds INTEGER NOT NULL, first_block INTEGER NOT NULL,
    last_block INTEGER NOT NULL, from_seconds DOUBLE NOT NULL, to_seconds DOUBLE NOT NULL, samples ${PACKED},
    spans ${PACKED}, address BIGINT NOT NULL);
  CREATE INDEX summaries_by_address ON summaries (address);
  CREATE TABLE output (
    job_key INTEGER NOT NULL, starter_key INTEGER NOT NULL, at_seconds DOUBLE NOT NULL,
    from_char DOUBLE NOT NULL, to_char DOUBLE NOT NULL, text VARCHAR NOT NULL);
  CREATE TABLE call_trees (job_key INTEGER NOT NULL, profile VARCHAR NOT NULL, tree VARCHAR NOT NULL);
  CREATE TABLE hosts (name VARCHAR NOT NULL, state VARCHAR NOT NULL);
  CREATE TABLE host_load (
    name VARCHAR NOT NULL, sampled_at DOUBLE NOT NULL, raw DOUBLE NOT NULL, smoothed DOUBLE NOT NULL,
    heard DOUBLE NOT NULL, pool DOUBLE NOT NULL, reported INTEGER NOT NULL);
  CREATE TABLE benchmarks (name VARCHAR NOT NULL, definition VARCHAR NOT NULL);
  CREATE TABLE matches (
    job_key INTEGER NOT NULL, matched_at DOUBLE NOT NULL, entry VARCHAR NOT NULL, match VARCHAR NOT NULL);
  CREATE TABLE runs (
    job_key INTEGER NOT NULL, state VARCHAR NOT NULL, started_at DOUBLE NOT NULL, command_key VARCHAR,
    words_key VARCHAR, named_program_key VARCHAR, program_key VARCHAR, name_key VARCHAR, run VARCHAR);
  CREATE TABLE rule_versions (
    id VARCHAR NOT NULL, version INTEGER NOT NULL, author VARCHAR NOT NULL, saved_at DOUBLE NOT NULL,
    note VARCHAR, text VARCHAR);
  CREATE TABLE firings (
    job_key INTEGER NOT NULL, rule VARCHAR NOT NULL, at_seconds DOUBLE NOT NULL, is_shadow INTEGER NOT NULL,
    said VARCHAR NOT NULL);`;
