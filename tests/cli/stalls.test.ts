// Jobs that sleep, so these run side by side on a busy machine too.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { endWithTest, servedPlace } from '../support/vitest.ts';

const place = servedPlace();

const CROSSED_C = `#include <pthread.h>
pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
pthread_barrier_t both;
void *cross(void *which) {
  pthread_mutex_lock(&locks[which != 0]);
  pthread_barrier_wait(&both);
  pthread_mutex_lock(&locks[which == 0]);
  return 0;
}
int main(void) { pthread_t other; pthread_barrier_init(&both, 0, 2); pthread_create(&other, 0, cross, &both); cross(0); }`;
const CROSSED_JAVA = `public class Crossed {
  static final java.util.concurrent.Phaser both = new java.util.concurrent.Phaser(2);
  static void cross(Object a, Object b) { synchronized (a) { both.arriveAndAwaitAdvance(); synchronized (b) { both.arrive(); } } }
  public static void main(String[] words) { new Thread(() -> cross("a", "b")).start(); cross("b", "a"); }
}`;

const start = (context, script) => endWithTest(context, place, place.job(['sh', '-c', script]));
const findingOf = async (job, id) => (await job.show()).findings?.find((each) => each.id === id);

describe.concurrent('a job in which nothing runs', () => {
  test.for([
    [
      'two mutexes',
      'cc',
      './crossed',
      /crossed\[(\d+)\] waits for a mutex that crossed\[(\d+)\] holds; crossed\[\2\] .*\[\1\] holds/,
    ],
    ["Java's monitors", 'java', 'java Crossed.java', /java\[\d+\] waits for a mutex/],
    [
      'a full pipe',
      'python3',
      `python3 -c 'import subprocess; subprocess.Popen(["seq", "999999"], stdout=-1).wait()'`,
      /seq\[\d+\] waits to write a pipe that python3/,
    ],
    ['a file lock', 'flock', 'flock turn flock turn true', /waits for a file lock that flock\[\d+\] holds/],
  ])('is stalled on %s', async ([, program, script, words], context) => {
    need(context, program, { cc: 'gcc', java: 'default-jdk-headless' }[program]);
    writeFileSync(place.path('Crossed.java'), CROSSED_JAVA);
    if (program === 'cc')
      execFileSync('cc', ['-pthread', '-xc', '-', '-o', place.path('crossed')], { input: CROSSED_C });
    const job = start(context, script);
    await context.expect
      .poll(() => findingOf(job, 'stalled'))
      .toMatchObject({ severity: 'critical', summary: expect.stringMatching(words) });
  });

  test.for([
    ['a timer', 'sleep 90 | cat'],
    ['a prompt', 'read answer'],
    ['requests', `python3 -c 'import socket; socket.create_server(("127.0.0.1", 0)).accept()'`],
    ['a lock, with a time limit', `python3 -c 'import threading; threading.Event().wait(90)'`],
  ])('is not stalled while it waits for %s', async ([, script], context) => {
    need(context, 'python3');
    const job = start(context, script);
    await context.expect.poll(async () => (await job.show()).totals?.wallSeconds).toBeGreaterThan(14);
    context.expect(await findingOf(job, 'stalled')).toBeUndefined();
  });

  test('but a leak is told the time that is left', async (context) => {
    need(context, 'python3');
    const leak =
      'import time\nkept, start = [], time.time()\nwhile True:\n  while len(kept) < 8 * (time.time() - start): kept.append(b"x" * 2**20)\n  time.sleep(0.1)';
    const job = start(context, `python3 -c '${leak}'`);
    const summary = expect.stringMatching(/takes ever more memory, [78](\.\d+)? MiB\/s steadily.* in \d/);
    await context.expect.poll(() => findingOf(job, 'memory-growth')).toMatchObject({ summary });
  });
});
