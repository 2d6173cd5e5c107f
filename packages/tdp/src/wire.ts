// TDP on a socket. No line, however wrong, ends the conversation or reaches the job.
import type { Socket } from 'node:net';
import { failure, LIMITS, messageOf, Refusal } from '@scansion/protocol';
import {
  knobSchema,
  parse,
  patternSchema,
  statusSchema,
  tdpRequestSchema,
  workSchema,
} from '@scansion/protocol/schemas';
import { LineSplitter } from './lines.ts';
import { Session, type ToolHost } from './session.ts';

/** A tool that stops reading is dropped before its unread messages grow past this. */
const UNREAD_BYTES = 16 * LIMITS.tdpLineBytes;

function depthOf(value: unknown, room: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (room === 0) return 1;
  return 1 + Object.values(value).reduce((most: number, inner) => Math.max(most, depthOf(inner, room - 1)), 0);
}

function parseLine(line: string | null): unknown {
  if (line === null) {
    throw new Refusal('too-large', `A line is at most ${LIMITS.tdpLineBytes} bytes. Split it into several requests.`);
  }
  try {
    return JSON.parse(line.trim());
  } catch (error) {
    throw new Refusal('bad-input', `The line is not JSON (${messageOf(error)}). Send one JSON object on each line.`);
  }
}

/** The attributes that the dashboard shows must have their shape, and the starter's own are not for tools to write. */
function checkJobAttribute(name: string, value: unknown): unknown {
  if (name === 'pattern') return parse(patternSchema, value, 'The pattern');
  if (name.startsWith('work.')) return parse(workSchema, value, 'The report');
  if (
    ['pid', 'job', 'host', 'task', 'exitCode', 'spans', 'callTree', 'knob.affinity'].includes(name) ||
    name.startsWith('request.') ||
    Object.hasOwn(statusSchema.shape, name)
  ) {
    throw new Refusal('forbidden', `"${name}" is the starter's attribute. Choose another name.`);
  }
  if (name.startsWith('knob.')) {
    return parse(knobSchema, Object.assign({}, value, { name: name.slice('knob.'.length) }), 'The knob');
  }
  return value;
}

export function converse(socket: Socket, host: ToolHost): void {
  const send = (message: object) => {
    if (socket.writableLength > UNREAD_BYTES) socket.destroy();
    else if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
  };
  const session = new Session(host, (name, value) => send({ event: 'attribute', name, value }));
  const lines = new LineSplitter(LIMITS.tdpLineBytes);
  const unanswered = new Set<Promise<void>>();

  async function answer(line: string | null): Promise<void> {
    let id: unknown = null;
    try {
      const message = parseLine(line);
      if (depthOf(message, LIMITS.tdpDepth) > LIMITS.tdpDepth) {
        throw new Refusal('too-large', `A request nests at most ${LIMITS.tdpDepth} deep. Flatten the value.`);
      }
      id = (message as { id?: unknown } | null)?.id ?? null;
      const request = parse(tdpRequestSchema, message, 'The request');
      if (request.op === 'put' && session.inJobContext) request.value = checkJobAttribute(request.name, request.value);
      const result = await session.handle(request, Buffer.byteLength(line ?? ''));
      if (id !== null) send({ id, ok: true, ...result });
    } catch (error) {
      send({ id, ...failure(error) });
    }
  }

  function receive(chunk: Buffer): void {
    for (const line of lines.push(chunk)) {
      if (line?.trim() === '') continue;
      const answered = answer(line).finally(() => unanswered.delete(answered));
      unanswered.add(answered);
    }
  }

  socket.on('data', receive);
  // `printf … | nc -U` closes its side at once, perhaps with no last newline, and still expects its answers.
  socket.on('end', async () => {
    receive(Buffer.from('\n'));
    // A tool that died may have a `get` waiting, and the job must not stay paused for that.
    host.leave?.(session);
    const giveUp = setTimeout(() => session.close(), 5000);
    await Promise.all(unanswered);
    clearTimeout(giveUp);
    socket.end();
  });
  socket.on('close', () => session.close());
}
