// What `run` and `attach` do around the starter: find or start the server, print the link, and say where the record is.
import { setTimeout as delay } from 'node:timers/promises';
import { deliverLeftovers, type Endpoint, givenUrl, locateServer } from '@scansion/client/endpoint';
import { checkHome, SPOOL_DIRECTORY } from '@scansion/client/home';
import { COMMAND_PATH, isLight } from '@scansion/client/installation';
import { findServer, findServerElsewhere } from '@scansion/client/server-record';
import { guardStandardStreams, tell } from '@scansion/client/terminal';
import { formatCommand, type JobIdentity, messageOf, Refusal } from '@scansion/protocol';
import type { RecordState, WatchOptions } from '@scansion/starter';
import { linkFor, STDERR } from './links.ts';
import { isUnderScheduler } from './schedulers.ts';

export interface WatchFlags {
  name?: string;
  label?: Record<string, string>;
  quiet?: boolean;
  record?: string;
  /** False for a pool job, whose agent has a server. */
  startsServer?: boolean;
  /** How a batch system's host reaches this home's server. */
  server?: Endpoint | undefined;
  auto?: boolean;
  max?: Record<string, number>;
}

export function loadStarter(command: string) {
  if (process.platform !== 'linux') {
    const need = `Jobs are measured through /proc, so \`${command}\` needs Linux or WSL2.`;
    throw new Refusal('unavailable', `${need} \`serve\` works here.`);
  }
  guardStandardStreams();
  // With no listener, this signal would open Node's debugger.
  process.on('SIGUSR1', () => {});
  return import('@scansion/starter');
}

export async function watchWith<Result extends { record: RecordState }>(
  identity: JobIdentity,
  { quiet, record: recordTo, startsServer = !recordTo, server }: WatchFlags,
  watch: (options: WatchOptions) => Promise<Result>,
): Promise<Result> {
  const url = server ? null : givenUrl();
  const locate = () => server ?? locateServer();
  // The first task speaks for all.
  const isQuiet = quiet || Boolean(identity.task?.index);
  const refusedHome = checkHome();
  const isServerWanted = url === null && !server && !recordTo && !isUnderScheduler() && !findServer();
  const elsewhere = isServerWanted ? findServerElsewhere() : undefined;
  if (refusedHome && !identity.task?.index) tell(`${refusedHome.message} The job runs on.`);
  if (elsewhere && !isQuiet) tell(`${elsewhere.message} The job runs on, and is shown there when it has ended.`);
  // Inside another job, that job's starter would adopt the server as its own.
  if (startsServer && isServerWanted && !refusedHome && !elsewhere && !process.env.SCANSION_TDP && !isLight()) {
    const { ensureServer } = await import('./autostart.ts');
    await ensureServer().catch((error) => tell(`${messageOf(error)} The job runs on.`));
  }
  const endpoint = locate();
  if (endpoint && !isQuiet) tell(`watch job ${identity.job} at ${linkFor(STDERR, endpoint, `/jobs/${identity.job}`)}`);

  let reportedFault = false;
  process.on('uncaughtException', (error) => {
    if (!reportedFault) tell(`Measuring met a fault, and the job runs on: ${messageOf(error)}`);
    reportedFault = true;
  });
  const onRecording = (path: string) => isQuiet || tell(`recording job ${identity.job} to ${path}`);
  // A home's own server looks for the spools of killed starters itself.
  const deliveryCommand = url !== null || recordTo ? [process.execPath, COMMAND_PATH, 'deliver', '--'] : undefined;
  const places = { spoolDirectory: refusedHome ? undefined : SPOOL_DIRECTORY, recordTo, url };
  const watching = watch({ identity, ...places, locate, warn: tell, onRecording, deliveryCommand });
  // A home's own server looks for its leftovers itself.
  const leftovers = endpoint && url !== null ? deliverLeftovers(endpoint) : undefined;
  const result = await watching;
  await Promise.race([leftovers, delay(500)]);
  if (result.record === 'lost' && !(refusedHome && !endpoint))
    tell("The job's record could be neither delivered nor saved.");
  if (result.record === 'spooled' && !isQuiet && !elsewhere) {
    tell(`The server does not have this job yet. It waits in ${SPOOL_DIRECTORY} for the next command that reaches it.`);
  }
  if (result.record === 'recorded' && !isQuiet) {
    tell(
      `To see this job, run where a server can be reached: ${formatCommand(['scansion', 'import', recordTo ?? ''])}`,
    );
  }
  return result;
}
