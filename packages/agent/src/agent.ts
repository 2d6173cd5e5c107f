// One host of the pool: it reports its load, runs its benchmarks, and starts the jobs that it is sent.

import { setTimeout as delay } from 'node:timers/promises';
import { IdlenessTracker } from '@scansion/pool/idleness';
import {
  failure,
  format,
  formatBytes,
  formatCount,
  messageOf,
  type ServerToAgent,
  type ServerToHost,
} from '@scansion/protocol';
import { keepToCpus } from '@scansion/starter/system';
import { Benchmarks } from './benchmarks/benchmarks.ts';
import { findInputs, findProblem } from './job-files.ts';
import { Enforcer } from './launch/enforcer.ts';
import { Launches } from './launch/launches.ts';
import { Link } from './link.ts';
import { OfferedCards } from './load/cards.ts';
import { LoadMeter } from './load/meter.ts';
import { type AgentOptions, describeLimits, makeOffer } from './offer.ts';
import { openState } from './state.ts';
import type { Surroundings } from './surroundings.ts';

const SAMPLE_MS = 1000;
/** Twenty of the kernel's ticks: enough to tell a busy host from an idle one. */
const FIRST_SAMPLE_MS = 200;

/** Settles when the agent has left. Throws a Refusal if it cannot start, or the server will not have it. */
export async function runAgent(options: AgentOptions, surroundings: Surroundings): Promise<void> {
  const { tell, locate, version } = surroundings;
  const offer = makeOffer(options);
  const { id, directory: stateDirectory } = openState(surroundings.home, offer.facts.name);
  const enforcer = new Enforcer(id);
  const cards = await OfferedCards.find(options.gpus, options.gpus !== undefined);
  const facts = { ...offer.facts, enforces: enforcer.enforces };
  if (cards.problem) tell(`No GPU is offered, since ${cards.problem}.`);
  for (const warning of offer.warnings) tell(warning);
  // In this order, a server that we start neither shares the agent's cgroup in version 2, nor is pinned.
  await surroundings.ensureServer();
  keepToCpus(offer.cpus);

  const joined = () => link?.joined;
  let link: Link | undefined;
  const launches = new Launches({ stateDirectory, offer, enforcer, surroundings, joined });
  const tracker = new IdlenessTracker();
  const startMeter = () => new LoadMeter(offer.cpus, () => launches.starters);
  const benchmarks = new Benchmarks({
    stateDirectory,
    hardware: `${facts.processor} ${facts.cpus}`,
    script: surroundings.benchmarkScript,
    isFree: () => tracker.state === 'idle' && launches.runningCount === 0,
    usualLoad: () => tracker.load.cpu,
    startMeter,
    socket: () => joined()?.socket,
  });

  const takeReport = () => {
    const report = tracker.takeReport();
    return { ...report, load: { ...report.load, cards: cards.takeReport() } };
  };
  const meter = startMeter();
  await delay(FIRST_SAMPLE_MS);
  tracker.add(meter.measure());
  const ticker = setInterval(() => {
    const stateBefore = tracker.state;
    const sample = meter.measure();
    tracker.add(sample);
    if (cards.look() || tracker.isReportDue) joined()?.socket.emit('load', takeReport());
    if (tracker.state !== stateBefore) {
      tell(`The host is ${tracker.state}: its owner's load is ${format(tracker.load.cpu, 'share')}.`);
    }
    launches.look();
    benchmarks.look(sample.cpu);
  }, SAMPLE_MS);

  const handlers: ServerToAgent & ServerToHost = {
    ready: (answer) => answer({ ok: true }),
    launch(order, answer) {
      try {
        benchmarks.abort();
        launches.launch(order);
        answer({ ok: true });
      } catch (error) {
        tell(`Job ${order.job} cannot start: ${messageOf(error)}`);
        answer(failure(error));
      }
    },
    plan: (plan) => benchmarks.follow(plan),
    directories: async (paths, answer) => answer({ ok: true, problems: await Promise.all(paths.map(findProblem)) }),
    inputs: async ({ command, directory }, answer) =>
      answer({ ok: true, inputs: await findInputs(command, directory) }),
    overhead: (cpuSeconds) => meter.addOverhead(cpuSeconds),
  };
  link = new Link({
    locate,
    tell,
    handlers,
    introduce: ({ url }) => ({
      version,
      agent: id,
      facts: { ...facts, serverUrl: url },
      report: takeReport(),
      benchmarks: benchmarks.report,
    }),
    onJoined({ url }, isFirst) {
      if (isFirst) {
        const cores = `${formatCount(facts.cores, 'core')} (CPU${offer.cpus.length > 1 ? 's' : ''} ${facts.cpus})`;
        tell(`Joined ${url} as "${facts.name}", with ${cores} and ${formatBytes(facts.memoryBytes)} of memory.`);
        if (cards.count > 0) tell(`It offers ${formatCount(cards.count, 'GPU')}.`);
        tell(describeLimits(facts.enforces));
      } else tell(`Back in touch with ${url}.`);
      benchmarks.publish();
      launches.look();
    },
  });

  try {
    await Promise.race([link.run(), surroundings.stopped]);
  } finally {
    clearInterval(ticker);
    benchmarks.stop();
    cards.close();
  }
  await link.leave();
  const count = launches.runningCount;
  tell(`Left the pool.${count > 0 ? ` ${formatCount(count, 'job')} will run on.` : ''}`);
}
