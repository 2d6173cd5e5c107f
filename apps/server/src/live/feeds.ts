// A feed is one watched topic of one viewer. It remembers what that viewer has, to send only what is new.
import type { Chart, JobPage, Topic, TopicData } from '@scansion/protocol';
import type { JobChange } from '../jobs/ledger.ts';
import { bucketSecondsOf } from '../launchers/pool/load-history.ts';
import { chartWindow } from '../samples/read-chart.ts';
import { isOccasional } from '../samples/zeros.ts';
import type { Services } from '../services.ts';

export type Change = JobChange | 'host' | 'pool' | 'stage';
type TopicOf<Kind> = Extract<Topic, { kind: Kind }>;

export interface Feed {
  /** Whether the change may concern this feed. */
  notice(change: Change): boolean;
  /** A snapshot at first, then what is new. Undefined when nothing is. */
  read(): Promise<TopicData[keyof TopicData] | undefined>;
}

export function makeFeed(topic: Topic, services: Services): Feed {
  switch (topic.kind) {
    case 'stage':
      return { notice: (change) => change === 'stage', read: async () => services.presenting.stage };
    case 'host':
      return { notice: (change) => change === 'host', read: async () => services.host.now };
    case 'hosts':
      return {
        notice: (change) => change === 'pool',
        read: async () => services.launchers.hosts,
      };
    case 'matches':
      return { notice: (change) => change === 'pool', read: () => services.queue.feed() };
    case 'overview':
      // Once a second, however many jobs change.
      return { notice: (change) => change === 'host', read: () => services.overview.read() };
    case 'load':
      return loadFeed(topic, services);
    case 'job':
      return jobFeed(topic, services);
    case 'jobs':
      return listFeed(topic, services);
    case 'chart':
      return chartFeed(topic, services);
    case 'lanes':
      return lanesFeed(topic, services);
    case 'output':
      return outputFeed(topic, services);
  }
}

function isAbout(change: Change, idOrName: string): change is JobChange {
  return typeof change !== 'string' && (change.id === idOrName || change.name === idOrName);
}

/** Why a job waits changes with the pool. */
function jobFeed(topic: TopicOf<'job'>, { catalogue }: Services): Feed {
  let [isQueued, name] = [true, topic.job];
  // A namesake that starts or ends may be its rerun.
  const concerns = (change: Change) => (isAbout(change, name) && change.moved) || isAbout(change, topic.job);
  return {
    notice: (change) => (change === 'pool' ? isQueued : concerns(change)),
    async read() {
      const job = await catalogue.job(topic.job, topic.atSeconds);
      [isQueued, name] = [job.state === 'queued', job.name];
      return job;
    },
  };
}

/** It moves on with the clock, a bucket at a time. */
function loadFeed(topic: TopicOf<'load'>, { pool }: Services): Feed {
  let dueAtMs = 0;
  return {
    notice: (change) => change === 'host' && performance.now() >= dueAtMs,
    read() {
      dueAtMs = performance.now() + Math.min(30, bucketSecondsOf(topic) - 0.5) * 1000;
      return pool.loads.read(topic);
    },
  };
}

function listFeed(topic: TopicOf<'jobs'>, { catalogue }: Services): Feed {
  let page: JobPage | undefined;
  let reordered = false;
  let hasNewFigures = false;
  return {
    notice(change) {
      // Figures go once a second, however many of the page's jobs change.
      if (change === 'host') return hasNewFigures;
      if (change === 'stage') return false;
      if (change === 'pool') return page?.jobs.some(({ state }) => state === 'queued') ?? false;
      reordered ||= change.moved;
      hasNewFigures ||= page?.jobs.some((job) => job.id === change.id) ?? true;
      return change.moved;
    },
    async read() {
      hasNewFigures = false;
      if (page && !reordered) return catalogue.refresh(page);
      [page, reordered] = [undefined, false];
      page = await catalogue.page(topic);
      return page;
    },
  };
}

const occasionalIn = ({ series }: Chart) =>
  series.filter(({ metric }) => isOccasional(metric)).map(({ metric, focus }) => metric + focus);

function chartFeed(topic: TopicOf<'chart'>, { catalogue }: Services): Feed {
  let sent: { id: string; bucketSeconds: number } | undefined;
  let sentOccasional = new Set<string>();
  let samplesFromSeconds = Infinity;
  return {
    notice(change) {
      if (!isAbout(change, topic.job)) return false;
      samplesFromSeconds = Math.min(samplesFromSeconds, change.samplesFromSeconds);
      return true;
    },
    async read() {
      // Taken before reading, so that samples which land meanwhile are sent next time.
      const newFromSeconds = samplesFromSeconds;
      samplesFromSeconds = Infinity;
      const snapshot = await catalogue.find(topic.job);
      const { bucketSeconds, untilSeconds } = chartWindow(topic, snapshot.job);
      const fits = sent?.id === snapshot.job.id && sent.bucketSeconds === bucketSeconds;
      sent = { id: snapshot.job.id, bucketSeconds };
      const whole = async () => {
        const chart = await catalogue.chart(snapshot, topic);
        sentOccasional = new Set(occasionalIn(chart));
        return chart;
      };
      if (!fits) return whole();
      // A later starter's sample can count for the second before its own.
      const sinceSeconds = Math.max(0, Math.floor((newFromSeconds - 1) / bucketSeconds) * bucketSeconds);
      if (sinceSeconds >= untilSeconds) return undefined;
      const delta = await catalogue.chart(snapshot, topic, sinceSeconds);
      // A wait that is new brings its earlier zeros with it.
      return occasionalIn(delta).every((name) => sentOccasional.has(name)) ? delta : whole();
    },
  };
}

function lanesFeed(topic: TopicOf<'lanes'>, { catalogue }: Services): Feed {
  // Spans come with the sample that follows them.
  const lastSeconds = (topic.toSeconds ?? 1e9) + 2;
  return {
    notice: (change) => isAbout(change, topic.job) && (change.moved || change.samplesFromSeconds < lastSeconds),
    read: async () => catalogue.lanes(await catalogue.find(topic.job, topic.atSeconds), topic),
  };
}

function outputFeed(topic: TopicOf<'output'>, { catalogue }: Services): Feed {
  let sent: { id: string; chars: number } | undefined;
  return {
    notice: (change) => isAbout(change, topic.job),
    async read() {
      const snapshot = await catalogue.find(topic.job, topic.atSeconds);
      const afterChar = sent?.id === snapshot.job.id ? sent.chars : undefined;
      sent = { id: snapshot.job.id, chars: snapshot.outputChars };
      return afterChar === snapshot.outputChars ? undefined : catalogue.output(snapshot, afterChar);
    },
  };
}
