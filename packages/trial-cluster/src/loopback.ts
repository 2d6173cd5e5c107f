// Slurm listens either on every address or on that of the machine's name. So that name must mean 127.0.0.1.
import { spawnSync } from 'node:child_process';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '@scansion/protocol';
import { LOOPBACK } from './config.ts';

/** All are held until the last is found, so that they differ. */
export async function findFreePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** The variables under which the machine's name means 127.0.0.1. Debian's own 127.0.1.1 would not do for srun. */
export async function loopbackVariables(directory: string): Promise<Record<string, string>> {
  const name = hostname();
  const found = await lookup(name, 4).catch(() => undefined);
  if (found?.address === LOOPBACK) return {};
  const variables = { LD_PRELOAD: 'libnss_wrapper.so', NSS_WRAPPER_HOSTS: join(directory, 'hosts') };
  writeFileSync(variables.NSS_WRAPPER_HOSTS, `${LOOPBACK} ${name} localhost\n`);
  // The loader complains of a library that it cannot find, and goes on without it.
  if (spawnSync('true', { env: { ...process.env, ...variables } }).stderr.length === 0) return variables;
  const cause = `This machine's name, ${name}, does not mean ${LOOPBACK}, so Slurm would listen beyond loopback.`;
  throw new Refusal('unavailable', `${cause} Install the package libnss-wrapper, which changes that for Slurm alone.`);
}
