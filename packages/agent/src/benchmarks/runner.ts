// The process that runs one benchmark. However it or the agent ends, short of SIGKILL to itself, it leaves nothing.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { hasExited, readStat, readTrees, signalProcess } from '@scansion/procfs';
import { messageOf } from '@scansion/protocol';
import { adoptOrphans } from '@scansion/starter/system';
import { timeApplication } from './application.ts';
import { measureDisk, measureFloat, measureInteger, measureMemory } from './micro.ts';
import type { Outcome, RunnerMessage, Task } from './task.ts';

/** An abstract socket's name serves as a lock for all users of the machine, and is freed when its holder dies. */
const TURN_ADDRESS = '\0scansion-benchmark';
/** The wait has an end, since a holder may be stopped. */
const TURN = { mostWaitMs: 360_000, retryMs: 50 };
/** How long the turn is held for an agent that has stopped answering. */
const LINGER_MS = 5000;
const KILL_MS = 2000;

const say = (message: RunnerMessage) => process.send?.(message, () => {});

async function takeTurn(): Promise<void> {
  for (const giveUpAt = performance.now() + TURN.mostWaitMs; performance.now() < giveUpAt; ) {
    try {
      await once(createServer((socket) => socket.destroy()).listen(TURN_ADDRESS), 'listening');
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') return;
      await delay(TURN.retryMs);
    }
  }
}

/** Orphans come to us, so all that the benchmark started is below this process. */
function leave(): never {
  const self = readStat(process.pid);
  const giveUpAt = performance.now() + KILL_MS;
  // A child is missed while it passes from a dying parent to us, so one empty list is not the end.
  for (let emptyLists = 0; self && emptyLists < 2 && performance.now() < giveUpAt; ) {
    const left = readTrees([self]).filter((stat) => stat.pid !== process.pid && !hasExited(stat));
    for (const stat of left) signalProcess(stat, 'SIGKILL');
    emptyLists = left.length === 0 ? emptyLists + 1 : 0;
  }
  process.exit(0);
}

async function measure(task: Exclude<Task, { kind: 'link' }>): Promise<Outcome> {
  if (task.kind === 'application') return timeApplication(task);
  if (task.kind === 'disk') return { score: measureDisk(task.directory), note: null };
  return { score: { float: measureFloat, integer: measureInteger, memory: measureMemory }[task.kind](), note: null };
}

async function run(task: Task): Promise<void> {
  if (task.kind === 'application') {
    adoptOrphans();
    // The micro benchmarks start nothing, and the signal's default ends them in mid-loop.
    process.on('SIGTERM', leave);
  }
  await takeTurn();
  say('turn');
  if (task.kind !== 'link') say(await measure(task).catch((error) => ({ score: null, note: messageOf(error) })));
  setTimeout(leave, LINGER_MS);
}

process.on('disconnect', leave).once('message', (task) => void run(task as Task));
