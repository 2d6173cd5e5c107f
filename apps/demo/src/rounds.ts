// The rounds of the demo, until it is stopped.

import type { Stopping } from '@scansion/client/stopping';
import { tell } from '@scansion/client/terminal';
import { messageOf } from '@scansion/protocol';
import { removeJobs } from './cleanup.ts';
import { type Environment, Stopped } from './environment.ts';
import { makeLocalEnvironment } from './local-environment.ts';
import { Presenter } from './presenter.ts';
import { handOver, tellStory } from './story.ts';

const BETWEEN_ROUNDS_SECONDS = 6;

async function playRound(env: Environment): Promise<void> {
  await tellStory(env);
  const text = 'The story starts again. This round’s jobs are removed first, so that the next has no history.';
  env.show({ path: '/', title: 'Once more', text });
  await env.sleep(BETWEEN_ROUNDS_SECONDS);
  await removeJobs();
}

async function play(env: Environment, loops: boolean): Promise<void> {
  if (!loops) return tellStory(env).then(() => handOver(env));
  for (;;) {
    await playRound(env).catch((error) => {
      if (error instanceof Stopped) throw error;
      tell(messageOf(error));
      return env.sleep(BETWEEN_ROUNDS_SECONDS);
    });
  }
}

export async function playRounds(loops: boolean, { stopped, stop }: Stopping) {
  const stopping = new AbortController();
  void stopped.then(() => stopping.abort());
  const presenter = new Presenter(() => {
    if (!stopping.signal.aborted) tell('The server has gone, so the demo ends.');
    stop();
  });
  const env = makeLocalEnvironment(stopping.signal, (slide) => presenter.show(slide));
  await play(env, loops).catch((error) => error instanceof Stopped || tell(messageOf(error)));
  await stopped;
  env.stopLoad();
  await presenter.close();
}
