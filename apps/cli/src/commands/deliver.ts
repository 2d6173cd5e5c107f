import { basename, dirname } from 'node:path';
import { deliverLeftovers, locateServer } from '@scansion/client/endpoint';
import { SPOOL_DIRECTORY } from '@scansion/client/home';
import { Recording, sendBacklog } from '@scansion/starter/recordings';

/** Tells the server, if there is one, what a killed starter could not. It tries once, and nobody reads its errors. */
export async function deliver(path: string): Promise<void> {
  const endpoint = locateServer();
  if (!endpoint) return;
  if (dirname(path) === SPOOL_DIRECTORY) await deliverLeftovers(endpoint, basename(path));
  else await sendBacklog([new Recording(path)], endpoint, true);
}
