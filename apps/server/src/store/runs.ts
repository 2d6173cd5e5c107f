export const RUNS_TABLE = 'CREATE TABLE runs (job_key INTEGER NOT NULL);';
