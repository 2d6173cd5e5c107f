import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { failure, Refusal, type Reply, unwrap } from '@scansion/protocol';
import type { TdpResult } from './session.ts';
import type { Tool } from './tool.ts';

type Incoming = { event: 'attribute'; name: string; value: unknown } | ({ id: number } & Reply<TdpResult>);

/** For a tool in a process of its own. `path` is the value of SCANSION_TDP. */
export async function connectToSocket(path: string): Promise<Tool> {
  const socket = connect(path);
  await once(socket, 'connect');
  const waiting = new Map<number, (reply: Reply<TdpResult>) => void>();
  const gone = failure(new Refusal('unavailable', 'The starter has closed the TDP connection.'));
  let lastId = 0;

  const tool: Tool = {
    request: (request) =>
      new Promise<Reply<TdpResult>>((resolve) => {
        if (!socket.writable) return resolve(gone);
        waiting.set(++lastId, resolve);
        socket.write(`${JSON.stringify({ id: lastId, ...request })}\n`);
      }).then(unwrap),
    onAttribute: () => {},
    close: () => socket.end(),
  };

  createInterface({ input: socket })
    .on('line', (line) => {
      const message: Incoming = JSON.parse(line);
      if ('event' in message) return tool.onAttribute(message.name, message.value);
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    })
    .on('error', () => socket.destroy());
  socket.on('close', () => {
    for (const resolve of waiting.values()) resolve(gone);
  });
  return tool;
}
