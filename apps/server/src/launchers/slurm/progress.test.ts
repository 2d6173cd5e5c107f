// Slurm checks time limits in whole minutes, which is too slow for a test on a real cluster.
import { expect, onTestFinished, test, vi } from 'vitest';
import { Pacer } from './pacer.ts';
import { advance, slurmHeadline, slurmOutcome } from './progress.ts';

const SENT = {
  jobId: '7',
  state: 'RUNNING',
  node: 'n1',
  reason: null,
  exitCode: null,
  lastWords: '',
  isSettled: false,
};
const TIMED_OUT = 'slurmstepd-n1: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01T10:00:00 DUE TO TIME LIMIT ***';
const own = (state, exitCode = null) => ({ state, exitCode });
const heard = (state, stderr = '') => ({
  placement: {},
  slurm: { ...advance(SENT, state && { ...SENT, state, exitCode: 4 }, stderr), isSettled: true },
});

test.for([
  ['a time-out', own('failed', 143), heard('TIMEOUT'), own('failed', 143)],
  ['a time-out that the job took well', own('succeeded', 0), heard('TIMEOUT'), own('failed', 143)],
  ['a time-out that Slurm has forgotten', own('running'), heard(undefined, TIMED_OUT), own('failed', 143)],
  ['a time-out that Slurm still clears up', own('failed', 143), heard('COMPLETING', TIMED_OUT), own('failed', 143)],
  ['a signal, before Slurm is asked', own('failed', 143), { placement: {}, slurm: SENT }, own('running')],
  ['a signal of its own', own('failed', 143), heard('FAILED'), own('failed', 143)],
  ['a failed node', own('running'), heard('NODE_FAIL'), own('lost')],
  ['a node that cannot reach the server', own('queued'), heard('COMPLETED'), own('succeeded', 0)],
  ['a starter that never ran', own('queued'), heard('FAILED'), own('failed', 4)],
  ['a job that Slurm has forgotten', own('queued'), heard(undefined), own('lost')],
  ['the same, once its record has come', own('succeeded', 0), heard(undefined), own('succeeded', 0)],
  ['a starter that died with the job, of memory', own('lost'), heard('OUT_OF_MEMORY'), own('failed', 137)],
])('%s', ([, starters, submission, expected]) => {
  expect(slurmOutcome(starters, submission)).toEqual(expected);
});

test('a time-out is told with its fix', () => {
  expect(slurmHeadline(heard(undefined, TIMED_OUT), undefined).text).toMatch(/time limit.*job 7 on n1.*longer --time/);
});

test('looks keep their distance under any news, grow rare with none, and stop with the last job', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let [looks, hasJobs] = [0, true];
  const pacer = new Pacer(async () => ++looks > 0 && hasJobs);
  const looksIn = async (seconds, each = () => {}) => {
    looks = 0;
    for (let tick = 0; tick < seconds * 10; tick++) await vi.advanceTimersByTimeAsync(100).then(each);
    return looks;
  };
  expect(await looksIn(60, () => pacer.nudge())).toBe(30);
  await looksIn(180);
  expect(await looksIn(120)).toBe(2);
  hasJobs = false;
  expect(await looksIn(120)).toBe(1);
});
