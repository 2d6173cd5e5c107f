import { readFileSync } from 'node:fs';
import { Refusal } from '@scansion/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GiB } from './fixtures.ts';
import { readJobSpec } from './index.ts';

const MANUAL = readFileSync(new URL('../../../../docs/clusters.md', import.meta.url), 'utf8');
const EXAMPLE = /```yaml\n(.*?)```/s.exec(MANUAL)?.[1] ?? '';

const read = (text: string, fields = {}) => readJobSpec(fields, { name: 'job.yaml', text });

test("the manual's example is read, however it was saved", () => {
  expect(read(EXAMPLE)).toEqual({
    name: 'solve',
    command: ['./solve', '--tolerance', '1.10', 'input.dat'],
    cores: 4,
    memoryBytes: 8 * GiB,
    require: ['labels.rack == "one"', 'host.memoryBytes >= 16 * GiB && bench.float > 1e9'],
    rank: 'bench.memory * host.idleness',
    benchmark: null,
    labels: { project: 'thesis' },
    directory: '/home/ada/runs',
    auto: false,
  });
  const shouted = EXAMPLE.replace(/^\w+:/gm, (key) => key.toUpperCase());
  expect(read(`\uFEFF${shouted.replaceAll('\n', '\r\n')}`)).toEqual(read(EXAMPLE));
});

test('fields win, except that requirements add up and labels merge', () => {
  const blanks = { name: '', command: [], rank: null, directory: undefined, benchmark: ' ' };
  const fields = { ...blanks, cores: 2, memory: '123 B', require: 'true', labels: { run: 7 }, auto: true };
  const { require, ...rest } = read(EXAMPLE);
  expect(read(EXAMPLE, fields)).toEqual({
    ...rest,
    ...{ cores: 2, memoryBytes: 123, auto: true },
    require: [...require, 'true'],
    labels: { project: 'thesis', run: '7' },
  });
});

test('values stay as typed', () => {
  const text = 'command: [true, 1.10, 007, no, ~, null, 0x1F, ""]\nname: 1e3\nlabels: { 1.0: 010, b: off }\nrank: null';
  expect(read(`${text}\nmemory:\nauto: Yes`)).toMatchObject({
    command: ['true', '1.10', '007', 'no', '~', 'null', '0x1F', ''],
    name: '1e3',
    labels: { '1.0': '010', b: 'off' },
    rank: null,
    memoryBytes: null,
    auto: true,
  });
});

test.each([
  [`/bin/sh -c 'a | b > c' "d;e" f\\&g $HOME`, 'a', ['/bin/sh', '-c', 'a | b > c', 'd;e', 'f&g', '$HOME']],
  ['make \\\n  -j4\n', 'make', ['make', '-j4']],
  ['..', 'job', ['..']],
])('the command %j is split', (line, name, command) => {
  expect(readJobSpec({ command: line })).toMatchObject({ name, command });
});

const bomb = Array.from({ length: 9 }, (_, level) => `k${level + 1}: &k${level + 1} [${`*k${level},`.repeat(9)}]`);
const many = (count: number, each: (index: number) => string, joint: string) =>
  Array.from({ length: count }, (_, index) => each(index)).join(joint);

test.each([
  ['mem: 4G', /^job.yaml:2:1: mem: There is no such key. Did you mean "memory"\?$/],
  ['request_cpus: 4', /Did you mean "cores"/],
  ['Requirements: x', /Did you mean "require"/],
  ['cmd: x', /Did you mean "command"/],
  ['dirctory: /x', /Did you mean "directory"/],
  ['priority: 1', /Use one of: command, name/],
  ['Command: x', /:2:1: Command: "command" is given twice/],
  ['command: x', /:2:1: This is not valid YAML/],
  ['memory: 4', /:2:1: memory: "4" has no unit/],
  ['cores: 1.5', /:2:1: cores: "1.5" is not a count/],
  ['cores: 1.000', /not a count/],
  ['cores: 0', /not a count/],
  ['name: ..', /cannot be \. or \.\./],
  ['name: "a\\0b"', /NUL/],
  ['directory: ~ada/runs', /whole path/],
  ['auto: maybe', /true or false/],
  ['benchmark: a b', /starting with a letter/],
  ['labels: [a]', /"key: value" pairs/],
  ['labels:\n  a: [b]', /:3:3: labels.a: Write one value/],
  [`labels: {${many(33, (index) => `k${index}: v`, ',')}}`, /:2:1: labels: A job has at most 32 labels/],
  [`require: ${many(33, (index) => `host.cores > ${index}`, '&&')}`, /:2:1: require: A job has at most 32/],
  ['require:\n  - "true"\n  - host.memory > 1', /:4:5: require.1: "host.memory" is not .* "host.memoryBytes"\?/],
  ['require: host.labels.gpu == "a"', /Did you mean "labels.gpu"/],
  ['require: bench.flaot > 1', /Did you mean "bench.float"/],
  ['require: bench.solve > 1', /An application benchmark is app.solve/],
  ['require: cores > 1', /Did you mean "host.cores"/],
  ['require: host.memoryBytes > 8G', /8 \* GiB/],
  ['require: host.memoryBytes > 8 * GB', /Did you mean "GiB"/],
  ['require: labels.gpu == yes', /Text goes in quotes, as "yes"/],
  ['require: labels.gpu', /must give a boolean.*A label is text/],
  ['require: labels.gpus > 1', /A label is text/],
  ['require: labels.gpu-kind == "a"', /brackets/],
  ['require: host.arch = "x64"', /Compare with ==/],
  ['require: true and false', /Write &&/],
  ['require: host.name.matches("a")', /cannot use/],
  ['require: !has(labels.gpu)', /:2:10: YAML reads a leading "!" as a tag/],
  ['rank: has(labels.gpu)', /:2:1: rank: This must give a number.*\? 1 : 0/],
  ['rank: has(labels.gpu) ? 1 : 0', /:2:\d+: .*quote a value/],
  ['cores:\u00a02', /:2:\d+: .*no-break space/],
  ['---\ncommand: x', /:2:1: A file holds one job/],
  ['name: caf\uFFFD', /:2:10: This is not UTF-8/],
  [`k0: &k0 x\n${bomb.join('\n')}`, /:3:10: These YAML aliases expand to too much/],
  [`name: ${'['.repeat(20_000)}`, /^job.yaml:2:\d+: This is nested over 32 deep/],
  [`rank: ${'('.repeat(400)}1${')'.repeat(400)}`, /:2:1: rank: /],
  [`# ${'é'.repeat(17_000)}`, /job.yaml is over 32 KiB/],
])('%#: a bad file is refused with its place', (line, message) => {
  expect(() => read(`command: x\n${line}`)).toThrow(message);
});

test.each([
  ['', /:1:1: The file is empty/],
  ['make -j4', /:1:1: Write "key: value" lines/],
  ['cores: 1', /:1:1: command: This is missing/],
  ['command: a | b', /:1:1: command: No shell runs the command, so "\|" would not work. Write sh -c/],
  ['command: a && b', /"&&" would not work/],
  ['command: a 2>log', /">" would not work/],
  ['command: |\n  a\n  b\n', /a second line would not work/],
  ['command: N=1 a', /Put env before it/],
  ["command: a 'b", /Close the quote/],
  ["command: a $'\\x00'", /NUL/],
  ['command: [""]', /first word is empty/],
  ['command:\n  - echo\n  - a: b', /:3:5: command.1: .*put it in quotes/],
  [`command: [${'a'.repeat(17_000)}]`, /Use at most 16384/],
  [`command: [&a ${'a'.repeat(16_000)}, *a, *a, *a, *a]`, /over 64 KiB/],
])('%#: a bad command is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a bad field is refused by its name', () => {
  expect(() => readJobSpec({})).toThrow(/^command: This is missing/);
  expect(() => read(EXAMPLE, { require: ['1 +'] })).toThrow(/^require: /);
  expect(() => read(EXAMPLE, { memory: 4 })).toThrow(/^memory: "4" has no unit/);
});

test('a damaged file, or any JSON, is read or refused, and nothing else is thrown', () => {
  const damaged = fc
    .tuple(fc.nat(EXAMPLE.length), fc.nat(9), fc.string({ maxLength: 4 }))
    .map(([at, cut, text]) => EXAMPLE.slice(0, at) + text + EXAMPLE.slice(at + cut));
  const fields = fc.dictionary(fc.constantFrom('command', 'require', 'labels', 'cores', 'rank'), fc.jsonValue(), {
    maxKeys: 1,
  });
  const property = fc.property(damaged, fields, (text, given) => {
    try {
      read(text, given);
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
      expect(String(error)).not.toMatch(/is not a function|Cannot read/);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
