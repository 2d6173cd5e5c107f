import { Recording, sendBacklog } from '@scansion/starter/recordings';
import { deliverLeftovers, locateServer } from '../endpoint.ts';

/** Tells the server, if there is one, what a killed starter could not. It tries once, and nobody reads its errors. */
export async function deliver(recording: string | undefined): Promise<void> {
  const endpoint = locateServer();
  if (!endpoint) return;
  if (recording === undefined) await deliverLeftovers(endpoint);
  else await sendBacklog([new Recording(recording)], endpoint, true);
}
