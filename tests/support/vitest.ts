// Ties places and jobs to the lives of Vitest's tests.
import { afterAll, beforeAll, expect } from 'vitest';
import { makeScratch, removeScratch } from './paths.ts';
import { Place } from './place.ts';

export const MiB = 1024 * 1024;
/** The knob that every job has, which comes last. */
export const AFFINITY = { name: 'affinity' };

/** A test's context, or `{ onTestFinished: afterAll }` for what is to last as long as the file. */
interface Lifetime {
  onTestFinished(cleanUp: () => void | Promise<void>): void;
}

export function scratchFolder(lifetime: Lifetime): string {
  const directory = makeScratch();
  lifetime.onTestFinished(() => removeScratch(directory));
  return directory;
}

export function emptyPlace(lifetime: Lifetime): Place {
  const place = new Place();
  lifetime.onTestFinished(() => place.remove());
  return place;
}

/** One place with a running server, for all the tests of a file. */
export function servedPlace(): Place {
  const place = emptyPlace({ onTestFinished: afterAll });
  beforeAll(() => place.serve());
  return place;
}

/** Cancels a job of a shared place when its test ends, so that it takes nothing from the next. */
export function endWithTest(lifetime: Lifetime, place: Place, job, name = job.name) {
  lifetime.onTestFinished(async () => {
    await place.post(`/jobs/${name}/cancel`);
    await job.done;
  });
  return job;
}

/** Polls a part of the job. */
export const field = (job, pick) => expect.poll(async () => pick(await job.show()));

/** Matches findings that include this one. On a busy machine, any job may be starved as well. */
export const among = (id, focus = expect.any(String)) =>
  expect.arrayContaining([expect.objectContaining({ id, focus })]);
