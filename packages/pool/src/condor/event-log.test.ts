import { expect, test } from 'vitest';
import { explainHold, readLog } from './index.ts';

const event = (type, fields = {}) => {
  const attributes = Object.entries({ MyType: type, Cluster: 7, Proc: 0, ...fields }).map(([name, value]) => {
    const text =
      typeof value === 'boolean'
        ? `<b v="${String(value)[0]}"/>`
        : typeof value === 'number'
          ? `<i>${value}</i>`
          : `<s>${value}</s>`;
    return `    <a n="${name}">${text}</a>\n`;
  });
  return `<c>\n${attributes.join('')}</c>\n`;
};
const STARTED = event('SubmitEvent') + event('ExecuteEvent', { SlotName: 'slot1_4@a' });

test.for([
  ['a start', STARTED, { jobId: '7.0', status: 'running', slot: 'slot1@a' }],
  [
    'a slot that is lost',
    STARTED + event('JobReconnectFailedEvent') + event('JobEvictedEvent'),
    { status: 'idle', evictions: 1 },
  ],
  [
    'a signal',
    STARTED + event('JobTerminatedEvent', { TerminatedNormally: false, TerminatedBySignal: 9 }),
    { status: 'completed', exitCode: 137 },
  ],
  ['an end that is still being written', STARTED + event('JobTerminatedEvent').slice(0, -5), { status: 'running' }],
  [
    'a hold',
    STARTED + event('JobHeldEvent', { HoldReasonCode: 34, HoldReason: '&lt;over&gt;' }),
    { status: 'held', hold: { code: 34, words: '<over>' } },
  ],
])('%s', ([, log, expected]) => {
  expect(readLog(log)).toMatchObject(expected);
});

test('a hold is told in plain words, whatever its code', () => {
  expect([34, 999].map((code) => explainHold('7.0', { code }))).toEqual([
    expect.stringMatching(/more memory.*--memory/),
    expect.stringContaining('code 999'),
  ]);
});
