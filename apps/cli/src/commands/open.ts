import { call, getJob } from '@scansion/client/api';
import { locateServer } from '@scansion/client/endpoint';
import { print } from '@scansion/client/terminal';
import { toPathStep } from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';
import { openInBrowser } from '../browser.ts';
import { signInLink } from '../links.ts';

export async function open(job: string | undefined): Promise<void> {
  await ensureHomeServer();
  // Asking first turns a wrong token or job into a message here, not a dead link.
  const found = job === undefined ? await call('GET', ['me']) : await getJob(job);
  const endpoint = locateServer();
  if (!endpoint) return;
  const path = 'id' in found ? `/jobs/${toPathStep(found.id)}` : '/';
  // Signing in is all that this command is for, so it gives a ticket to a pipe too, as in `ssh login1 scansion open`.
  print(signInLink(endpoint, path));
  openInBrowser(endpoint, path);
}
