import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from './lines.ts';
import { AttributeSpace } from './space.ts';
import { connectInProcess } from './tool.ts';

async function join(space, context) {
  const tool = connectInProcess({ space });
  await tool.request({ op: 'init', tool: 'test', context });
  return tool;
}

test('get waits for a put in its own context', async () => {
  const space = new AttributeSpace();
  const [reader, writer, stranger] = await Promise.all(['a', 'a', 'b'].map((context) => join(space, context)));
  const waiting = reader.request({ op: 'get', name: 'port' });
  await stranger.request({ op: 'put', name: 'port', value: 1 });
  await writer.request({ op: 'put', name: 'port', value: 2 });
  expect(await waiting).toEqual({ value: 2 });
});

test('a context ends with its last user, and so do the waits of whoever leaves', async () => {
  const space = new AttributeSpace();
  const first = await join(space, 'a');
  await first.request({ op: 'put', name: 'x', value: 1 });
  const waiting = first.request({ op: 'get', name: 'never' });
  await first.request({ op: 'exit' });
  await expect(waiting).rejects.toThrow('left the context');
  const second = await join(space, 'a');
  await expect(second.request({ op: 'get', name: 'x', timeoutSeconds: 0 })).rejects.toMatchObject({ code: 'timeout' });
});

test('a subscription tells of present values, then of each put', async () => {
  const tool = await join(new AttributeSpace(), 'a');
  const heard = [];
  tool.onAttribute = (name, value) => heard.push(`${name}=${value}`);
  await tool.request({ op: 'put', name: 'k.one', value: 1 });
  await tool.request({ op: 'subscribe', name: 'k.*' });
  await tool.request({ op: 'put', name: 'other', value: 2 });
  await tool.request({ op: 'put', name: 'k.one', value: 3 });
  expect(heard).toEqual(['k.one=1', 'k.one=3']);
});

test('lines come out the same however the bytes are cut', () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom('a', 'ż', '😀'), maxLength: 8 }));
  const holds = (sent, size) => {
    const [bytes, splitter, got] = [Buffer.from(sent.map((line) => `${line}\n`).join('')), new LineSplitter(12), []];
    for (let at = 0; at < bytes.length; at += size) got.push(...splitter.push(bytes.subarray(at, at + size)));
    expect(got).toEqual(sent.map((line) => (Buffer.byteLength(line) > 12 ? null : line)));
  };
  fc.assert(fc.property(lines, fc.integer({ min: 1, max: 30 }), holds), { seed: 1 });
});
