// Hosts go idle and busy, and a job is matched.
import { type Host, isInTouch, type Job } from '@scansion/protocol';
import { type DemoJob, type Environment, until } from './environment.ts';
import { awaitJob, firstRunOf, onJobPage, type Place, type Scene, type SceneContext } from './scene.ts';
import { describeHost, describeRoom } from './words.ts';

const LIMIT_SECONDS = { joining: 20, settling: 10, turning: 12, starting: 15 };

function onHostsPage(host?: string): Place {
  return { path: `/hosts?${new URLSearchParams({ seconds: '60', ...(host && { host }) })}` };
}

async function awaitState(env: Environment, name: string, state: Host['state']): Promise<Host> {
  const read = async () => (await env.hosts()).find((host) => host.name === name);
  const host = await until(env, LIMIT_SECONDS.turning, read, (seen) => seen?.state === state);
  if (!host) throw new Error(`${name} has left the pool.`);
  return host;
}

export const isPlaced = (job: Job) => Boolean(job.submission?.attempts.length);

/** Gives the id of a running job: this one, or if no host takes it, the same work outside the pool. */
export async function ensureStarted({ env, tell }: SceneContext, id: string, work: DemoJob): Promise<string> {
  let job = await awaitJob(env, id, 2, isPlaced);
  if (isPlaced(job)) job = await awaitJob(env, id, LIMIT_SECONDS.starting, ({ state }) => state === 'running');
  if (job.state !== 'queued') return id;
  await tell(onJobPage(id), 'No host has started it. So that the story can go on, the demo runs it outside the pool.');
  await env.endJobs();
  return env.run(work);
}

export const idleHosts: Scene = {
  title: 'Idle hosts',
  async play({ env, say, tell }) {
    const names = env.startAgents();
    const agents = names.length > 1 ? 'Two agents each offer one CPU' : 'With one CPU to use, a single agent offers it';
    say(onHostsPage(), `A pool runs jobs on machines whose owners leave them idle. ${agents} here, as a host.`);
    const read = async () => (await env.hosts()).filter(isInTouch);
    await until(env, LIMIT_SECONDS.joining, read, (hosts) => hosts.length === names.length);
    await env.sleep(4);
    const isSettled = ({ state, benchmarks }: Host) =>
      state === 'idle' && !benchmarks.running && !benchmarks.due.length;
    const hosts = await until(env, LIMIT_SECONDS.settling, read, (seen) => seen.every(isSettled));
    if (hosts.length === 0) throw new Error('No agent has joined.');
    const isQuiet = hosts.every(({ state }) => state === 'idle');
    await tell(
      onHostsPage(),
      `${hosts.map(describeHost).join('; ')}.${isQuiet ? '' : ' This machine has other work.'}`,
    );
  },
};

export const ownerReturns: Scene = {
  title: 'An owner returns',
  async play({ env, earlier, say, tell }) {
    // The idler one is left for the job.
    const [host] = (await env.hosts()).filter(isInTouch).sort((a, b) => b.load.cpu - a.load.cpu);
    if (!host) throw new Error('The pool has no host.');
    const place = onHostsPage(host.name);
    if (host.state === 'busy') {
      return tell(place, `${describeHost(host)} already, so the demo adds none. A busy host gets no new jobs.`);
    }
    earlier.loadedHost = host.name;
    env.startLoad(host.name);
    say(place, `The demo plays the owner of ${host.name}, and starts a real program on its CPU. Watch its load.`);
    const now = await awaitState(env, host.name, 'busy');
    const sequel = now.state === 'busy' ? 'It gets no new jobs.' : 'The load did not turn it busy in time.';
    await tell(place, `${describeHost(now)}. ${sequel}`);
  },
};

export const match: Scene = {
  title: 'A job is matched',
  async play({ env, earlier, tell }) {
    const id = await env.submit({ kind: 'crawler' });
    earlier.firstRun = id;
    const { submission, match, headline } = await awaitJob(env, id, 2, isPlaced);
    const history = submission?.predicted ? 'with earlier runs, and gets' : 'with no history, and gets the default';
    const room = submission ? ` ${history} ${describeRoom(submission.allocation)}` : '';
    const place = { path: `/matches?job=${id}`, job: id };
    await tell(place, `A web crawler is submitted${room}. ${match?.summary ?? headline.text}`);
  },
};

/** It also clears the machine for the measurements that follow. */
export const ownerLeaves: Scene = {
  title: 'The owner leaves',
  async play(context) {
    const { env, earlier, say, tell } = context;
    env.stopLoad();
    const place = onHostsPage(earlier.loadedHost);
    if (earlier.loadedHost) {
      say(place, `The owner's program ends. A short pause is not enough to count ${earlier.loadedHost} as idle.`);
      const host = await awaitState(env, earlier.loadedHost, 'idle');
      const sequel = host.state === 'idle' ? 'It takes jobs again.' : 'That load is not the demo’s.';
      await tell(place, `${describeHost(host)}. ${sequel}`);
    } else await tell(place, 'The demo started no load, so it has none to end.');
    earlier.firstRun = await ensureStarted(context, firstRunOf(earlier), { kind: 'crawler' });
  },
};
