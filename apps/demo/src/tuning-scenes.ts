// A bottleneck is found, the advice is applied, and the gain is measured: first by hand, and then by the tuner.

import { isActive, type Job } from '@scansion/protocol';
import type { DemoJob } from './environment.ts';
import { awaitJob, firstRunOf, onJobPage, type Scene } from './scene.ts';
import { causeOf, describeAdvice, describeChange, describeEnd, describeOutcome } from './words.ts';

const LIMIT_SECONDS = { advice: 15, verdict: 25 };
const COUNTDOWN_SECONDS = 10;

const hasAdvice = (job: Job) => job.recommendation !== null || job.actions.length > 0;
const hasVerdict = ({ actions }: Job) => actions[0]?.verdict !== 'pending';

function describeLackOfAdvice(job: Job): string {
  return `${isActive(job) ? 'No change is advised' : `${describeEnd(job)} with no advice`}. ${job.headline.text}`;
}

export const bottleneck: Scene = {
  title: 'Its bottleneck',
  async play({ env, earlier, say, tell }) {
    const id = firstRunOf(earlier);
    if (!hasAdvice(await env.job(id))) say(onJobPage(id), 'Scansion searches for what holds the crawler back.');
    const job = await awaitJob(env, id, LIMIT_SECONDS.advice, hasAdvice);
    const cause = causeOf(job);
    const found = cause && `Scansion has found what holds the crawler back: “${cause.summary}”`;
    await tell(onJobPage(id), found ?? (hasAdvice(job) ? job.headline.text : describeLackOfAdvice(job)));
  },
};

export const apply: Scene = {
  title: 'Apply',
  async play({ env, earlier, say, tell }) {
    const id = firstRunOf(earlier);
    const place = onJobPage(id);
    for (let seconds = COUNTDOWN_SECONDS; ; seconds--) {
      const job = await awaitJob(env, id, 3, hasAdvice);
      const [{ recommendation }, [action]] = [job, job.actions];
      if (action) return say(place, `Applied by ${action.who}: ${describeChange(action)}.`);
      if (!recommendation) return tell(place, 'There is no advice, so nothing is applied.');
      if (seconds === 0) return env.apply(id, recommendation);
      say(place, `${describeAdvice(recommendation)} Press Apply, or let the demo do it.`, {
        label: 'Applying',
        seconds,
      });
      await env.sleep(1);
    }
  },
};

export const gain: Scene = {
  title: 'The gain is measured',
  async play({ env, earlier, say, tell }) {
    const id = firstRunOf(earlier);
    const place = onJobPage(id);
    const [begun] = (await env.job(id)).actions;
    if (!begun) return tell(place, 'Nothing was changed, so there is no gain to measure.');
    say(place, `The crawler runs on with ${begun.knob}=${begun.to}, and its throughput is compared before and after.`);
    const [action = begun] = (await awaitJob(env, id, LIMIT_SECONDS.verdict, hasVerdict)).actions;
    await tell(place, describeOutcome(action));
  },
};

const tunedByItself = (title: string, kind: DemoJob['kind'], opening: string): Scene => ({
  title,
  async play({ env, say, tell }) {
    await env.endJobs();
    const id = await env.run({ kind });
    const place = onJobPage(id);
    say(place, opening);
    const job = await awaitJob(env, id, LIMIT_SECONDS.advice, ({ actions }) => actions.length > 0);
    const [begun] = job.actions;
    if (!begun) return tell(place, `The tuner has changed nothing. ${job.headline.text}`);
    say(place, `${causeOf(job)?.summary ?? ''} The tuner changes ${describeChange(begun)}.`.trim());
    const [action = begun] = (await awaitJob(env, id, LIMIT_SECONDS.verdict, hasVerdict)).actions;
    await tell(place, describeOutcome(action));
  },
});

export const selfTuning = tunedByItself(
  'A pipeline tunes itself',
  'archive',
  'With --auto nobody presses anything. This pipeline writes, hashes and compresses a log.',
);

export const unchangedPython = tunedByItself(
  'An unchanged Python program',
  'fetch',
  'This is plain Python with a pool of two threads. Under --tunable, that pool can be resized.',
);
