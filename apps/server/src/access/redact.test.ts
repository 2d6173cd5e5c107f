import { codeFocus, processFocus, programFocus, syncFocus, threadFocus } from '@scansion/protocol';
import { expect, test } from 'vitest';
import { withRedactedText } from './private-names.ts';
import { answerFor, questionFrom } from './redact.ts';

const LINK = { name: 'lobby', role: 'viewer', hidesCommands: true } as const;
const TITLE = 'npm run a/[secret';
const [program, code] = [programFocus('box', TITLE), codeFocus('secret.js:3')];
const findings = [
  { focus: program, summary: `${TITLE} computes on 1 core, 90% of it in secret.js:3.` },
  { focus: code, summary: `secret.js:3 takes 90% of the CPU time of ${TITLE}.` },
  { focus: syncFocus('/data/a secret'), summary: 'While it reads /data/a secret, nothing moves.' },
  { focus: codeFocus('std::sort<a>'), summary: 'std::sort<a> takes 90%.' },
];

test('a private name is replaced in every sentence, key and focus, and the rest stays', () => {
  const thread = threadFocus(processFocus('box', TITLE, 7), 'tag=secret', 8);
  const nodes = [
    { key: `cpu-bound:${code}`, focus: code, note: 'In lib/secret.js:3.' },
    { key: `cpu-bound:${thread}`, focus: thread, note: 'Kept.' },
  ];
  const hot = [
    { name: 'JS:*spin /home/secret.js:1:9', place: '' },
    { name: 'unknown in libsecret', place: 'libsecret' },
  ];
  const told = answerFor(LINK, { findings, nodes, hot, stages: ['npm_run_a__secret'] });
  expect(JSON.stringify(told)).not.toContain('secret');
  expect(told.findings.map(({ summary }) => summary)).toEqual([
    'npm … computes on 1 core, 90% of it in (unnamed).',
    '(unnamed) takes 90% of the CPU time of npm ….',
    'While it reads a file, nothing moves.',
    'std::sort<a> takes 90%.',
  ]);
  expect(told.nodes[1]).toMatchObject({ note: 'Kept.', focus: expect.stringMatching(/\[7\]\/tag … \w+\[8\]$/) });
});

test('a headline is redacted apart from its job too', () => {
  const headline = { text: `Succeeded in 9 s. ${findings[0].summary}`, tone: 'info' };
  const listed = { ...withRedactedText({ headline, findings, programs: [] }, []), name: 'build' };
  expect(answerFor(LINK, listed).text).toBe('Succeeded in 9 s. npm … computes on 1 core, 90% of it in (unnamed).');
});

test('a sentence gives way to its twin that names no file', () => {
  const words = { summary: 'On /secret.', redactedSummary: 'On.' };
  const finding = { ...words, latestSummary: 'Now /secret.', redactedLatestSummary: 'Now.', spans: [words] };
  expect(answerFor(LINK, finding)).toEqual({ summary: 'On.', latestSummary: 'Now.', spans: [{ summary: 'On.' }] });
});

test('a guess at a title cannot be checked by asking for its chart', () => {
  expect(questionFrom(LINK, { focus: program }).focus).not.toContain('secret');
  expect(questionFrom(LINK, { focus: programFocus('box', 'xz') }).focus).toBe(programFocus('box', 'xz'));
});

test('text in a field with no mark is hidden at any depth, and numbers stay', () => {
  const answer = { id: 'a', novel: 'secret', jobs: [{ words: ['secret'], seconds: 3 }], env: { A: 'secret' } };
  const hidden = { id: 'a', novel: '(hidden)', jobs: [{ words: ['(hidden)'], seconds: 3 }], env: {} };
  expect(answerFor(LINK, answer)).toEqual(hidden);
  expect(answerFor(LINK, { labels: { novel: 'kept' } })).toEqual({ labels: { novel: 'kept' } });
});
