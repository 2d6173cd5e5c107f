import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { messageOf, Refusal } from '@scansion/protocol';

export class PortTaken extends Refusal {
  constructor(port: number) {
    super('unavailable', `Port ${port} is taken. Stop the program that holds it, or choose another with --port.`);
  }
}

/** Answers with the port, which the system chooses when given 0. */
export async function listen(http: Server, host: string, port: number): Promise<number> {
  try {
    await once(http.listen(port, host), 'listening');
    return (http.address() as AddressInfo).port;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') throw new PortTaken(port);
    throw new Refusal(
      'unavailable',
      `Cannot listen on ${host} port ${port} (${messageOf(error)}). ` +
        'Give --host an address of this machine, and --port a number from 1024 to 65535.',
    );
  }
}

/** How another machine reaches a server that listens here. */
export function originForOthers(host: string, port: number, isSecure: boolean): string {
  const name = host === '0.0.0.0' || host === '::' ? hostname() : host;
  return `${isSecure ? 'https' : 'http'}://${isIPv6(name) ? `[${name}]` : name}:${port}`;
}
