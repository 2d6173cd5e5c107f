import type { Job } from '@scansion/protocol';
import { call, jobPath } from '../api.ts';
import { ensureHomeServer } from '../autostart.ts';
import { openInBrowser } from '../browser.ts';
import { linkTo, locateServer } from '../endpoint.ts';
import { print } from '../terminal.ts';

export async function open(job: string | undefined): Promise<void> {
  await ensureHomeServer();
  // Asking first turns a wrong token or job into a message here, not a dead link.
  const found = await call<Job>('GET', job === undefined ? '/me' : jobPath(job));
  const endpoint = locateServer();
  if (!endpoint) return;
  const linkFor = (lifeSeconds?: number) => linkTo(endpoint, job === undefined ? '/' : jobPath(found.id), lifeSeconds);
  print(linkFor());
  openInBrowser(linkFor);
}
