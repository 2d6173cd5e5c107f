const KiB = 1024;
const MiB = 1024 * KiB;

/** The size of every input. docs/commands.md and docs/tdp.md list them for users. */
export const LIMITS = {
  nameLength: 200,
  labels: 32,
  textLength: 1000,
  commandLength: 16 * KiB,
  requestBytes: 64 * KiB,
  tdpLineBytes: 64 * KiB,
  tdpDepth: 16,
  tdpConnections: 256,
  tdpContexts: 64,
  tdpAttributes: 1024,
  tdpContextBytes: MiB,
  tdpWaits: 256,
  knobs: 64,
  frameBytes: MiB,
  framesPerBatch: 200,
  seriesPerFrame: 2000,
  seriesPerJob: 20_000,
  listedProcesses: 200,
  listedPrograms: 100,
  eventsPerFrame: 50,
  eventsPerJob: 200,
  outputCharsPerFrame: 64 * KiB,
  outputCharsShown: 256 * KiB,
  spoolBytes: 64 * MiB,
  ruleBytes: 64 * KiB,
  chartBuckets: 1000,
  jobsPerPage: 50,
} as const;
