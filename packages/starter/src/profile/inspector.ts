// Asks the agent in a Node process for a profile. Its reply is the job's word, so every part of it is checked.
import { closeSync, constants, fstatSync, openSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { readIfAlive } from '@scansion/procfs';
import { formatCount } from '@scansion/protocol';
import { ROOT } from './call-tree.ts';
import { CannotProfile, ENDED_EARLY, type Plan, type Recording } from './recording.ts';
import { placeOf } from './script-place.ts';

const HERTZ = 199;
const MiB = 1024 * 1024;
/** The heap up to which a thread's code is compiled afresh. A larger program would take long to regain its speed. */
const RECOMPILE_BYTES = 256 * MiB;
const LARGEST_REPLY_BYTES = 8 * MiB;
/** The agent waits up to 3 s for the job's threads, at each of three steps. */
const GRACE_SECONDS = 12;
/** No honest count or time comes near this. */
const LARGEST_AMOUNT = 1e6;

/** Why perf must do it instead. */
type Declined = 'no-agent' | 'no-answer' | 'own-session';

const amountOf = (value: unknown) => (typeof value === 'number' && value > 0 && value < LARGEST_AMOUNT ? value : 0);
const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === 'object' ? { ...value } : {});

export const agentSocket = ({ directory, target }: Plan) => join(directory, `js${target.pid}`);

/** Settles when the agent hangs up, and says whether there was one. */
function ask({ plan, signal }: Recording): Promise<boolean> {
  const { seconds } = plan;
  return new Promise((resolve) => {
    let connected = false;
    const socket = connect(agentSocket(plan), () => {
      connected = true;
      socket.write(`${JSON.stringify({ seconds, hertz: HERTZ, recompileBytes: RECOMPILE_BYTES })}\n`);
    });
    const hangUp = () => socket.destroy();
    const timer = setTimeout(hangUp, (seconds + GRACE_SECONDS) * 1000);
    signal.addEventListener('abort', hangUp);
    socket.on('error', hangUp).on('data', hangUp);
    socket.on('close', () => {
      clearTimeout(timer);
      resolve(connected);
    });
  });
}

function takeReply(path: string): Record<string, unknown> {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    const file = fstatSync(fd);
    if (file.size > LARGEST_REPLY_BYTES) return { outcome: 'too-large' };
    return file.isFile() ? fieldsOf(JSON.parse(readFileSync(fd, 'utf8'))) : {};
  } catch {
    return {};
  } finally {
    if (fd !== undefined) closeSync(fd);
    rmSync(path, { force: true, recursive: true });
  }
}

/**
 * V8 samples by the clock, even a thread that is blocked or has no core. So a thread's samples are scaled down to the
 * CPU time that it used. Returns the share that was kept.
 */
function addThread({ tree }: Recording, { nodes, cpuSeconds }: Record<string, unknown>, hertz: number): number {
  const rows = listOf(nodes).map(listOf);
  const hitsOf = ([, name, url, , hits]: unknown[]) => (name === '(idle)' && !url ? 0 : Math.round(amountOf(hits)));
  const hits = rows.reduce((total, row) => total + hitsOf(row), 0);
  const kept = typeof cpuSeconds === 'number' && hits > 0 ? Math.min(1, (amountOf(cpuSeconds) * hertz) / hits) : 1;
  const indexes: number[] = [];
  let owed = 0;
  for (const row of rows) {
    const [parent, name, url, line] = row;
    const caller = typeof parent === 'number' ? indexes[parent] : undefined;
    // The first node is V8's `(root)`.
    const place = placeOf(textOf(url), amountOf(line));
    const index = caller === undefined ? ROOT : tree.call(caller, textOf(name) || '(anonymous)', place);
    indexes.push(index);
    owed += hitsOf(row) * kept;
    const samples = Math.max(0, Math.round(owed));
    tree.count(index, samples);
    owed -= samples;
  }
  return kept;
}

export function addReply(recording: Recording, reply: Record<string, unknown>, hertz: number): void {
  const { tree, notes } = recording;
  const threads = listOf(reply.threads).map(fieldsOf);
  let dilutedSamples = 0;
  for (const thread of threads) {
    const before = tree.samples;
    if (addThread(recording, thread, hertz) < 0.5) dilutedSamples += tree.samples - before;
  }
  if (reply.outcome === 'cut') notes.push(ENDED_EARLY);
  if (dilutedSamples > tree.samples / 2) {
    notes.push('The code often waited, for a core or in a synchronous call, and the shares take in that waiting.');
  }
  if (threads.some((thread) => thread.isRecompiled === false && amountOf(thread.cpuSeconds) > 0.1)) {
    notes.push('A loop that was already running, or a function that V8 had inlined, may be counted in its caller.');
  }
  const missed = Math.round(amountOf(reply.missedThreads));
  if (missed > 0)
    notes.push(`It leaves out ${formatCount(missed, 'thread')} that ended, did not answer or came after the 16th.`);

  const otherSeconds = threads.reduce((rest, thread) => rest - amountOf(thread.cpuSeconds), amountOf(reply.cpuSeconds));
  const isKnown = threads.every((thread) => typeof thread.cpuSeconds === 'number');
  const others = Math.round(otherSeconds * hertz);
  if (!isKnown || others < Math.max(10, tree.samples / 10)) return;
  tree.count(tree.call(ROOT, '(other threads)', ''), others);
  if (others > tree.samples / 2)
    notes.push("Most time went to other threads, such as Node's pool for crypto, zlib and files.");
}

export async function recordWithInspector(recording: Recording): Promise<Declined | undefined> {
  const { plan } = recording;
  const replyPath = `${agentSocket(plan)}.json`;
  rmSync(replyPath, { force: true, recursive: true });
  if (!(await recording.metered(() => ask(recording)))) return 'no-agent';
  recording.signal.throwIfAborted();
  return recording.metered(() => {
    const reply = takeReply(replyPath);
    // A forged cost could stop the search for good, so it is held to what the threads could have spent.
    recording.charge(Math.min(amountOf(reply.costSeconds), plan.seconds + GRACE_SECONDS));
    if (reply.outcome === 'too-large') throw new CannotProfile('The profile was too large. Ask for fewer seconds.');
    if (reply.outcome === 'own-session') return reply.outcome;
    if (listOf(reply.threads).length > 0) return void addReply(recording, reply, HERTZ);
    if (readIfAlive(plan.target)) return 'no-answer';
    throw new CannotProfile('The process ended before it could hand in its profile. Ask for fewer seconds.');
  });
}
