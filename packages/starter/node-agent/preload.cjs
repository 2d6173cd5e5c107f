// Node loads this before the job's own code, through `--require` in NODE_OPTIONS. A fault here would end the job, so
// this file parses on old releases, and runs inside a `try`. A brief process pays for little more than this file.
// biome-ignore lint/style/useNodejsImportProtocol: releases before 14.18 cannot require `node:`.
const fs = require('fs');

/** The agent's thread costs about 50 ms. A job may start this many at once, and earns another every few seconds. */
const [FREE_STARTS, SECONDS_PER_START] = [6, 5];
/** The other processes start theirs at this age, if their event loop turns. */
const LATE_START_MS = 3000;

/**
 * The file grows by a byte with each start, and the socket is as old as the job.
 * @type {(directory: string, tdpPath: string) => boolean}
 */
function claimStart(directory, tdpPath) {
  const path = `${directory}/node-starts`;
  const ageSeconds = Math.max(0, Date.now() - fs.statSync(tdpPath).mtimeMs) / 1000;
  if (fs.statSync(path).size >= FREE_STARTS + Math.floor(ageSeconds / SECONDS_PER_START)) return false;
  fs.appendFileSync(path, '.');
  return true;
}

/** @type {(step: () => void) => void} */
function attempt(step) {
  try {
    step();
  } catch (_error) {
    // The process runs on without an agent, and the sampler profiles it instead.
  }
}

function joinProcess() {
  // The job sees its own NODE_OPTIONS, and no child gets the agent's by accident.
  const own = require('./option.cjs').withoutAgent(process.env.NODE_OPTIONS || '');
  if (own) process.env.NODE_OPTIONS = own;
  else delete process.env.NODE_OPTIONS;
  const tdpPath = process.env.SCANSION_TDP;
  if (!tdpPath || Number.parseInt(process.versions.node, 10) < 18) return;
  const directory = tdpPath.slice(0, tdpPath.lastIndexOf('/'));
  const start = () => attempt(() => require('./host.cjs').hostAgent(directory));
  if (claimStart(directory, tdpPath)) start();
  else setTimeout(start, LATE_START_MS).unref();
}

attempt(() => {
  // This tells the main thread from a worker without loading `worker_threads`.
  const [processId, , kernelId] = fs.readlinkSync('/proc/thread-self').split('/');
  if (kernelId === processId) joinProcess();
  else require('./shared.cjs').noteWorker(Number(kernelId));
});
