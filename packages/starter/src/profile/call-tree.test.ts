import { LIMITS } from '@scansion/protocol';
import { callTreeSchema, profileSchema } from '@scansion/protocol/schemas';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CallTreeBuilder, ROOT } from './call-tree.ts';
import { addReply } from './inspector.ts';
import { parseStacks } from './py-spy.ts';
import { Recording } from './recording.ts';

function expectSendable(tree) {
  const pruned = callTreeSchema.parse({ profile: 'p', ...tree.prune() });
  profileSchema.shape.hot.parse(tree.hot());
  expect(pruned.nodes.every(([parent, called], index) => parent < index && pruned.functions[called])).toBe(true);
  expect(pruned.nodes.reduce((total, [, , samples]) => total + samples, 0)).toBe(tree.samples);
  expect(Buffer.byteLength(JSON.stringify(pruned))).toBeLessThan(LIMITS.frameBytes / 2);
  return pruned;
}

function replied(reply) {
  const recording = new Recording({}, undefined, () => {});
  addReply(recording, reply, 100);
  return recording;
}

test.for(['f', '语\0"😀'.repeat(100)])('a large tree keeps its hot path and all its samples (%#)', (name) => {
  const tree = new CallTreeBuilder();
  for (let i = 0; i < 4000; i++)
    tree.count(tree.call(tree.call(ROOT, `${i % 2000}${name}`, name), `${i}${name}`, name), 1);
  tree.count(tree.call(tree.call(ROOT, 'main', 'app'), 'solve', 'app'), 4000);
  const { functions } = expectSendable(tree);
  expect(functions.map((each) => each.name)).toEqual(expect.arrayContaining(['main', 'solve', '(others)']));
  expect(tree.hot()[0]).toEqual({ name: 'solve', place: 'app', share: 0.5 });
});

test("no reply from a job's process makes a tree that the server would refuse", () => {
  const cell = fc.oneof(fc.integer({ min: -2, max: 5 }), fc.double(), fc.string({ unit: 'binary' }), fc.jsonValue());
  const thread = fc.record({ cpuSeconds: cell, nodes: fc.array(fc.array(cell, { minLength: 5 })) });
  const reply = fc.record({ threads: fc.array(fc.oneof(thread, cell)), cpuSeconds: cell, missedThreads: cell });
  fc.assert(fc.property(reply, (each) => void expectSendable(replied(each).tree)));
});

test('threads count by the CPU time that they used', () => {
  const thread = (name, cpuSeconds) => ({
    cpuSeconds,
    nodes: [
      [-1, '(root)', '', 0, 0],
      [0, name, 'file:///my%20app/a.js', 3, 100],
      [0, '(idle)', '', 0, 50],
    ],
  });
  const { tree } = replied({ threads: [thread('work', 1), thread('wait', 0.001)], cpuSeconds: 4.001 });
  expect(tree.hot()).toEqual([
    { name: '(other threads)', place: '', share: 0.75 },
    { name: 'work', place: 'my app/a.js:3', share: 0.25 },
  ]);
});

test("py-spy's stacks tell a pool's workers from its parent", () => {
  const parent = 'process 7:"python3 a (b).py";<module> (/my app/a.py:9)';
  const worker = 'process 8:"python3";_bootstrap (/lib/multiprocessing/process.py:314);work (/my app/a.py:3)';
  const stacks = parseStacks(`${parent} 2\n${parent};${worker} 5\n`);
  expect(stacks).toMatchObject([
    { lines: [{ name: '<module>', file: '/my app/a.py', line: 9 }], isOfWorker: false, count: 2 },
    { lines: [{ name: '_bootstrap' }, { name: 'work', line: 3 }], isOfWorker: true, count: 5 },
  ]);
});
