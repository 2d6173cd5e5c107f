// Where the build puts things. Every built file of the command lies directly in dist/.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

declare const SCANSION_VERSION: string;

const beside = (name: string) => join(__dirname, name);

export const VERSION = SCANSION_VERSION;
export const COMMAND_PATH = beside('scansion.js');
export const BENCHMARK_SCRIPT = beside('benchmark.js');
export const WEB_DIRECTORY = beside('web');
export const REPORT_MODULE = beside('report.js');
export const RULES_DIRECTORY = beside('rules');
export const PYTHON_DIRECTORY = beside('python');
export const MPI_PROBE_DIRECTORY = beside('mpi-probe');
export const NODE_AGENT_DIRECTORY = beside('node-agent');
export const EXAMPLES_DIRECTORY = beside('../examples');
export const UNPACKER_PATH = beside('unpack.js');

/** A file that only the light starter has. */
export const LIGHT_MARK = 'light';
export const isLight = () => existsSync(beside(LIGHT_MARK));
