// A real nginx on loopback, with the very `location` that the manual gives.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { makeScratch, removeScratch } from './paths.ts';
import { findProgram } from './programs.ts';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function manualsLocation(serverPort: string, passesWebSockets: boolean): string {
  const manual = readFileSync(new URL('../../docs/server.md', import.meta.url), 'utf8');
  const location = (/```nginx\n(.*?)```/s.exec(manual)?.[1] ?? '').replace('7717', serverPort);
  return passesWebSockets ? location : location.replace(/^.*proxy_set_header (Upgrade|Connection) .*$/gm, '');
}

export async function startNginx(serverPort: string, passesWebSockets: boolean) {
  const directory = makeScratch();
  // Under root, its workers are another user.
  chmodSync(directory, 0o755);
  const port = await freePort();
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const config = `daemon off; pid nginx.pid; events {}
    http {
      access_log access.log; ${folders.join(' ')}
      server { listen 127.0.0.1:${port}; ${manualsLocation(serverPort, passesWebSockets)} location / { return 404; } }
    }`;
  writeFileSync(join(directory, 'nginx.conf'), config);
  const nginx = spawn(findProgram('nginx') ?? 'nginx', ['-p', directory, '-c', 'nginx.conf', '-e', 'error.log'], {
    stdio: 'inherit',
  });
  const exited = once(nginx, 'exit');
  const url = `http://127.0.0.1:${port}/a/b`;
  await expect.poll(() => fetch(`${url}/healthz`).then(({ ok }) => ok, String)).toBe(true);
  return {
    url,
    readLog: () => readFileSync(join(directory, 'access.log'), 'utf8'),
    async stop() {
      nginx.kill();
      await exited;
      removeScratch(directory);
    },
  };
}
