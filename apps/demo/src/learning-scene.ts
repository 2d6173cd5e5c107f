// The second run starts with what the first one taught.
import { format, formatSeconds, isActive, type Job, type Needs } from '@scansion/protocol';
import type { DemoJob } from './environment.ts';
import { ensureStarted } from './pool-scenes.ts';
import { awaitJob, firstRunOf, onJobPage, type Scene } from './scene.ts';
import { describeEnd, describeRoom } from './words.ts';

const LIMIT_SECONDS = { first: 30, second: 45 };

function describeNeeds({ submission }: Job, predicted: Needs | null): string {
  if (submission?.allocation.memoryFrom === 'model') {
    return `It asks for nothing, and gets ${describeRoom(submission.allocation)}, learned from the first run.`;
  }
  if (!predicted?.seconds || !predicted.memoryBytes) return 'No run has finished, so its needs are not known yet.';
  const { memoryBytes, cores } = predicted;
  const needs = `${format(cores?.expected, 'cores')} and ${format(memoryBytes.expected, 'bytes')}`;
  return `From the first run, it is expected to need ${needs}.`;
}

export const secondRun: Scene = {
  title: 'The second run',
  async play(context) {
    const { env, earlier, say, tell } = context;
    const firstId = firstRunOf(earlier);
    if (isActive(await env.job(firstId))) say(onJobPage(firstId), 'When the crawler ends, Scansion learns from it.');
    const first = await awaitJob(env, firstId, LIMIT_SECONDS.first);
    await env.endJobs();
    const taught = await env.needs(firstId);
    const learned = taught.next?.settings.find(({ knob }) => knob === 'workers');
    const work: DemoJob = { kind: 'crawler', flags: learned ? ['--workers', String(learned.value)] : [] };
    const id = await ensureStarted(context, await env.submit(work), work);

    const needs = describeNeeds(await env.job(id), (await env.needs(id)).predicted);
    const start = learned
      ? `The demo starts it with workers=${learned.value}, which is remembered to have given ${format(learned.gain, 'gain')}.`
      : 'No setting is known to help, so it starts as before.';
    await tell(onJobPage(id), `The crawler runs again. ${needs} ${start}`);
    // Without a better setting, or a first time to compare with, its end would show nothing new.
    if (!learned || first.state !== 'succeeded') return;

    const second = await awaitJob(env, id, LIMIT_SECONDS.second);
    if (second.state !== 'succeeded') {
      const fate = isActive(second) ? 'It has not finished in time' : describeEnd(second);
      return tell(onJobPage(id), `${fate}, so the two runs are not compared.`);
    }
    const { used } = await env.needs(id);
    if (!used || !taught.used) return;
    const times = `${formatSeconds(used.seconds)}, against ${formatSeconds(taught.used.seconds)}`;
    const place = { path: `/compare?a=${firstId}&b=${id}`, job: id };
    await tell(place, `The same work took ${times} for the first run, which was tuned part of the way in.`);
  },
};
