// The second run starts with what the first one taught.
import { format, formatSeconds, isActive, type Job, type Needs } from '@scansion/protocol';
import { ensureStarted } from './pool-scenes.ts';
import { awaitJob, firstRunOf, onJobPage, type Scene } from './scene.ts';
import { describeEnd, describeRoom } from './words.ts';
import type { Work } from './world.ts';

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
  async play(setting) {
    const { world, plot, say, tell } = setting;
    const firstId = firstRunOf(plot);
    if (isActive(await world.job(firstId))) say(onJobPage(firstId), 'When the crawler ends, Scansion learns from it.');
    const first = await awaitJob(world, firstId, LIMIT_SECONDS.first);
    await world.endJobs();
    const taught = await world.needs(firstId);
    const learned = taught.next?.settings.find(({ knob }) => knob === 'workers');
    const work: Work = { kind: 'crawler', flags: learned ? ['--workers', String(learned.value)] : [] };
    const id = await ensureStarted(setting, await world.submit(work), work);

    const needs = describeNeeds(await world.job(id), (await world.needs(id)).predicted);
    const start = learned
      ? `The demo starts it with workers=${learned.value}, which is remembered to have given ${format(learned.gain, 'gain')}.`
      : 'No setting is known to help, so it starts as before.';
    await tell(onJobPage(id), `The crawler runs again. ${needs} ${start}`);
    // Without a better setting, or a first time to compare with, its end would show nothing new.
    if (!learned || first.state !== 'succeeded') return;

    const second = await awaitJob(world, id, LIMIT_SECONDS.second);
    if (second.state !== 'succeeded') {
      const fate = isActive(second) ? 'It has not finished in time' : describeEnd(second);
      return tell(onJobPage(id), `${fate}, so the two runs are not compared.`);
    }
    const { used } = await world.needs(id);
    if (!used || !taught.used) return;
    const times = `${formatSeconds(used.seconds)}, against ${formatSeconds(taught.used.seconds)}`;
    const place = { path: `/compare?a=${firstId}&b=${id}`, job: id };
    await tell(place, `The same work took ${times} for the first run, which was tuned part of the way in.`);
  },
};
