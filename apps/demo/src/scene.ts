import { isActive, type Job } from '@scansion/protocol';
import { type Environment, type Slide, until } from './environment.ts';

/** What one scene leaves for the later ones. Any of it may be missing, since any scene may fail. */
export interface EarlierScenes {
  loadedHost?: string;
  firstRun?: string;
}

/** Where a slide is shown. */
export type Place = Pick<Slide, 'path' | 'job'>;

export interface SceneContext {
  env: Environment;
  earlier: EarlierScenes;
  /** Shows a caption while the scene waits for something. */
  say(place: Place, text: string, countdown?: Slide['countdown']): void;
  /** Shows a caption, and gives the time to read it. */
  tell(place: Place, text: string): Promise<void>;
}

export interface Scene {
  title: string;
  play(context: SceneContext): Promise<void>;
}

export const onJobPage = (job: string): Place => ({ path: `/jobs/${job}`, job });

/** A job that has ended will never do better. */
export function awaitJob(
  env: Environment,
  id: string,
  limitSeconds: number,
  willDo: (job: Job) => unknown = () => false,
) {
  return until(
    env,
    limitSeconds,
    () => env.job(id),
    (job) => !isActive(job) || willDo(job),
  );
}

export function firstRunOf({ firstRun }: EarlierScenes): string {
  if (firstRun === undefined) throw new Error('The crawler did not start.');
  return firstRun;
}
