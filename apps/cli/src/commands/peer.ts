import { call } from '@scansion/client/api';
import { readUrl } from '@scansion/client/endpoint';
import { print, printJson } from '@scansion/client/terminal';
import { Refusal } from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';
import { describePeers } from '../cluster-text.ts';
import { readPem } from '../pem.ts';

export async function addPeer(name: string, address: string, { ca }: { ca?: string }): Promise<void> {
  const token = process.env.SCANSION_PEER_TOKEN?.trim();
  if (!token) {
    const fix = "The peer's owner makes it with: scansion token create NAME --role peer";
    throw new Refusal('bad-input', `Set SCANSION_PEER_TOKEN to the token of its offer. ${fix}`);
  }
  const url = readUrl(address.includes('://') ? address : `https://${address}`, "The peer's address");
  await ensureHomeServer();
  const peer = await call('POST', ['peers'], { name, url, token, ca: ca && readPem(ca, '--ca') });
  print(...describePeers([peer]), '', `A job goes there only with --on ${peer.name}, or --on any.`);
}

export async function listPeers(options: { json?: boolean }): Promise<void> {
  const { peers } = await call('GET', ['peers']);
  if (options.json) return printJson(peers);
  print(
    ...(peers.length > 0
      ? describePeers(peers)
      : ['This server has no peers. Add one with: scansion peer add NAME URL']),
  );
}

export async function removePeer(name: string): Promise<void> {
  await call('DELETE', ['peers', name]);
  print(`Removed ${name}.`);
}
