// The scenes in their order. One that fails says why, and the next begins.
import { messageOf } from '@scansion/protocol';
import { type Environment, Stopped } from './environment.ts';
import { secondRun } from './learning-scene.ts';
import { idleHosts, match, ownerLeaves, ownerReturns } from './pool-scenes.ts';
import { type EarlierScenes, onJobPage, type Place, type SceneContext } from './scene.ts';
import { apply, bottleneck, gain, selfTuning, unchangedPython } from './tuning-scenes.ts';

const SCENES = [
  idleHosts,
  ownerReturns,
  match,
  ownerLeaves,
  bottleneck,
  apply,
  gain,
  secondRun,
  selfTuning,
  unchangedPython,
];
const WORDS_A_SECOND = 4;
const LEAST_READING_SECONDS = 4;

/** It leaves no job and no load running. */
export async function tellStory(env: Environment): Promise<void> {
  const earlier: EarlierScenes = {};
  let lastPlace: Place = { path: '/' };
  for (const [at, { title, play }] of SCENES.entries()) {
    const say: SceneContext['say'] = (place, text, countdown) => {
      lastPlace = place;
      env.show({ ...place, title, text, step: { number: at + 1, count: SCENES.length }, countdown });
    };
    const tell: SceneContext['tell'] = (place, text) => {
      say(place, text);
      return env.sleep(Math.max(LEAST_READING_SECONDS, 1 + text.split(' ').length / WORDS_A_SECOND));
    };
    await play({ env, earlier, say, tell }).catch((error) => {
      if (error instanceof Stopped) throw error;
      return tell(lastPlace, `This scene did not come about. ${messageOf(error)}`);
    });
  }
  await env.endJobs();
}

/** After a single round, one job is left running for the audience to tune. */
export async function handOver(env: Environment): Promise<void> {
  const id = await env.run({ kind: 'compress' }).catch((error) => {
    if (error instanceof Stopped) throw error;
    return undefined;
  });
  const job =
    'This job is a plain xargs running gzip, unchanged. If a core is idle it gets advice: press Apply. Then open';
  const text = `${id ? job : 'Open'} the earlier runs, Hosts, Matches or Rules. Ctrl-C ends the demo and removes all of it.`;
  env.show({ ...(id ? onJobPage(id) : { path: '/' }), title: 'Your turn', text });
}
