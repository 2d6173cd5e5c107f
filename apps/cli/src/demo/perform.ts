// The rounds of the demo, until it is stopped.
import { messageOf } from '@scansion/protocol';
import type { Stopping } from '../stopping.ts';
import { tell } from '../terminal.ts';
import { Presenter } from './presenter.ts';
import { makeWorld } from './real-world.ts';
import { handOver, tellStory } from './story.ts';
import { removeJobs } from './sweep.ts';
import { Stopped, type World } from './world.ts';

const BETWEEN_ROUNDS_SECONDS = 6;

async function playRound(world: World): Promise<void> {
  await tellStory(world);
  const text = 'The story starts again. This round’s jobs are removed first, so that the next has no history.';
  world.show({ path: '/', title: 'Once more', text });
  await world.sleep(BETWEEN_ROUNDS_SECONDS);
  await removeJobs();
}

async function play(world: World, loops: boolean): Promise<void> {
  if (!loops) return tellStory(world).then(() => handOver(world));
  for (;;) {
    await playRound(world).catch((error) => {
      if (error instanceof Stopped) throw error;
      tell(messageOf(error));
      return world.sleep(BETWEEN_ROUNDS_SECONDS);
    });
  }
}

export async function perform(loops: boolean, { stopped, stop }: Stopping) {
  const stopping = new AbortController();
  void stopped.then(() => stopping.abort());
  const presenter = new Presenter(() => {
    if (!stopping.signal.aborted) tell('The server has gone, so the demo ends.');
    stop();
  });
  const world = makeWorld(stopping.signal, (slide) => presenter.show(slide));
  await play(world, loops).catch((error) => error instanceof Stopped || tell(messageOf(error)));
  await stopped;
  world.stopLoad();
  await presenter.close();
}
