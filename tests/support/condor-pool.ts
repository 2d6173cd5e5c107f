// A real HTCondor pool of one machine. It runs only inside scripts/in-debian-13.sh, whose network leads
// nowhere, and as a plain user, since HTCondor takes no job from root.

import { chownSync, mkdirSync, writeFileSync } from 'node:fs';
import { findFreePorts } from '@scansion/trial-cluster/loopback';
import { vi } from 'vitest';

export const TESTER = 4242;

const configuration = (directory, more) => `RELEASE_DIR = /usr
LIBEXEC = /usr/libexec/condor
LOCAL_DIR = ${directory}
LOCK = ${directory}/lock
RUN = ${directory}/run
CONDOR_HOST = 127.0.0.1
COLLECTOR_HOST = 127.0.0.1:0
USE_SHARED_PORT = False
NETWORK_INTERFACE = 127.0.0.1
BIND_ALL_INTERFACES = False
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD
# These two keep it from reporting to its makers.
CONDOR_DEVELOPERS = NONE
CONDOR_DEVELOPERS_COLLECTOR = NONE
ENABLE_KERNEL_TUNING = False
BASE_CGROUP =
MOUNT_UNDER_SCRATCH =
MOUNT_PRIVATE_DEV_SHM = False
RUNBENCHMARKS = False
NEGOTIATOR_INTERVAL = 2
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_INTERVAL = 2
SCHEDD_MIN_INTERVAL = 1
UPDATE_INTERVAL = 2
POLLING_INTERVAL = 1
STARTER_UPDATE_INTERVAL = 2
STARTER_INITIAL_UPDATE_INTERVAL = 1
JOB_RENICE_INCREMENT = 0
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
ALLOW_READ = *
ALLOW_WRITE = *
ALLOW_DAEMON = *
ALLOW_NEGOTIATOR = *
ALLOW_ADMINISTRATOR = *
NUM_CPUS = 16
MEMORY = 32000
${more}
`;

/** From now on, all that the place starts runs as the plain user, with this pool. Answers with a way to ask it. */
export async function startCondor(place, more = '') {
  if (!process.env.SCANSION_TEST_IS_ISOLATED) throw new Error('Run this through: npm run test:debian-13');
  const [port] = await findFreePorts(1);
  const directory = place.path('condor');
  for (const path of [
    place.directory,
    directory,
    ...['log', 'spool', 'execute', 'lock', 'run'].map((name) => `${directory}/${name}`),
  ]) {
    mkdirSync(path, { recursive: true });
    chownSync(path, TESTER, TESTER);
  }
  writeFileSync(
    `${directory}/configuration`,
    configuration(directory, more).replace('127.0.0.1:0', `127.0.0.1:${port}`),
  );
  place.prefix = [...place.prefix, 'setpriv', `--reuid=${TESTER}`, `--regid=${TESTER}`, '--clear-groups'];
  Object.assign(place.env, { CONDOR_CONFIG: `${directory}/configuration`, HOME: place.directory });
  place.start('condor_master', ['-f']);
  const ask = async (program, ...args) => (await place.start(program, args).done).stdout.trim();
  await vi.waitUntil(
    async () => (await ask('condor_status', '-af', 'Name')) && (await ask('condor_status', '-schedd', '-af', 'Name')),
    { timeout: 60_000, interval: 300 },
  );
  return ask;
}
