import { call } from '@scansion/client/api';
import { locateServer } from '@scansion/client/endpoint';
import { columns, print, printJson, tell } from '@scansion/client/terminal';
import type { ViewerLink } from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';

const urlOf = ({ path }: ViewerLink) => `${locateServer()?.url}${path}`;

export async function createLink(name: string, options: { hideCommands?: boolean }): Promise<void> {
  await ensureHomeServer();
  const link = await call('POST', ['links'], { name, hidesCommands: options.hideCommands ?? false });
  print(urlOf(link));
  const sees = link.hidesCommands ? 'but not their command lines or output' : 'with their command lines and output';
  tell(`Whoever has this link can see all jobs, ${sees}.`);
  if (/^(localhost|127\.|\[::1\])/.test(new URL(urlOf(link)).hostname)) {
    tell("For another machine, put this one's name in the link, and serve with: scansion serve --host 0.0.0.0");
  }
}

export async function listLinks(options: { json?: boolean }): Promise<void> {
  const { links } = await call('GET', ['links']);
  if (options.json) return printJson(links.map((link) => ({ ...link, url: urlOf(link) })));
  if (links.length === 0) return print('There are no viewer links. Make one with: scansion link create NAME');
  const rows = links.map((link) => [
    link.name,
    link.hidesCommands ? 'hidden' : 'shown',
    new Date(link.createdAt).toISOString().slice(0, 10),
    urlOf(link),
  ]);
  print(...columns([['NAME', 'COMMANDS', 'CREATED', 'LINK'], ...rows]));
}

export async function revokeLink(name: string): Promise<void> {
  await call('DELETE', ['links', name]);
  print(`Revoked ${name}.`);
}
