// Decides what the spotlight is on. It is pure: the overview and the server's time go in, and a scene comes out.
import type { News, Overview } from '@scansion/protocol';

export interface Scene {
  /** `now` is a running job as it is, for when there is no news. */
  kind: News['kind'] | 'now';
  job: string;
  sinceAt: number;
}

export interface Stage {
  scene: Scene | null;
  /** The ids of the news that has had its turn. Null before the first overview. */
  told: number[] | null;
}

export interface Cues extends Pick<Overview, 'news' | 'jobs'> {
  at: number;
  /** The job that a presenter has chosen. Nothing else is shown meanwhile. */
  chosen: string | null;
  /** Someone is reaching for a button, which must not change under their hand. */
  isHeld: boolean;
}

/** How long a scene is safe from other news, and how long it stays if there is none. A trial waits for its verdict. */
const SECONDS: Record<Scene['kind'], { least: number; most: number }> = {
  match: { least: 8, most: 14 },
  finding: { least: 10, most: 30 },
  action: { least: 20, most: 40 },
  verdict: { least: 10, most: 25 },
  end: { least: 6, most: 15 },
  now: { least: 4, most: 20 },
};
/** Even a job's own story waits this long for its next step. */
export const SHORTEST_SECONDS = 3;
const OLD_NEWS_SECONDS = 45;
/** With nothing running, the last scene stays this long. */
const AFTERGLOW_SECONDS = 180;

const isTrial = ({ kind }: { kind: Scene['kind'] }) => kind === 'action' || kind === 'verdict';
const weightOf = (news: News) => (isTrial(news) ? 2 : news.kind === 'end' && news.tone !== 'critical' ? 0 : 1);

/** Newest first. A finding or an action that its job has moved on from is no longer worth a turn. */
function untold({ news, at, chosen }: Cues, told: number[]): News[] {
  const isOvertaken = ({ kind, job, id }: News) =>
    (kind === 'finding' || kind === 'action') && news.some((other) => other.job === job && other.id > id);
  return news.filter(
    (each) =>
      !told.includes(each.id) &&
      at - each.at < OLD_NEWS_SECONDS * 1000 &&
      (chosen === null || each.job === chosen) &&
      !isOvertaken(each),
  );
}

/** The weightiest and newest decides the job, whose story is then told in order. */
function pick(waiting: News[]): News | undefined {
  const [lead] = waiting.toSorted((a, b) => weightOf(b) - weightOf(a));
  return waiting.findLast(({ job }) => job === lead?.job);
}

/** The next in turn of the jobs that have a fault, or else of all. */
function nextRunning({ jobs, chosen }: Cues, current: string | undefined): string | undefined {
  if (chosen !== null) return chosen;
  const faulty = jobs.filter(({ headline: { tone } }) => tone === 'warning' || tone === 'critical');
  const ids = (faulty.length > 0 ? faulty : jobs).map(({ id }) => id);
  return ids[(ids.indexOf(current ?? '') + 1) % ids.length];
}

/** A wall that is switched on starts with the newest, and with the verdict that led to it. */
function passedOver(news: News[]): number[] {
  const verdict = news.find(({ kind, job }) => kind === 'verdict' && job === news[0]?.job);
  return news.filter((each) => each !== news[0] && each !== verdict).map(({ id }) => id);
}

export function direct(stage: Stage, cues: Cues): Stage {
  const { at, chosen, news } = cues;
  const told = (stage.told ?? passedOver(news)).filter((id) => news.some((each) => each.id === id));
  const scene = chosen === null || stage.scene?.job === chosen ? stage.scene : null;
  // If the server's clock is set back, the scene's time is up.
  const seconds = scene && at >= scene.sinceAt ? (at - scene.sinceAt) / 1000 : Infinity;
  const { least, most } = SECONDS[scene?.kind ?? 'now'];
  const waiting = untold(cues, told);
  const own = waiting.findLast(({ job }) => job === scene?.job);

  const goesOn =
    own && isTrial(own) && seconds >= (scene?.kind === 'verdict' || scene?.kind === 'match' ? least : SHORTEST_SECONDS);
  const isFree = seconds >= least && !(scene && cues.isHeld);
  const next = goesOn ? own : isFree ? pick(waiting) : undefined;
  if (next) return { scene: { kind: next.kind, job: next.job, sinceAt: at }, told: [...told, next.id] };
  if (!isFree || seconds < most) return { scene, told };

  const job = nextRunning(cues, scene?.job);
  if (job === undefined) return { scene: seconds < AFTERGLOW_SECONDS ? scene : null, told };
  const isOver = job === scene?.job && !cues.jobs.some(({ id }) => id === job);
  return { scene: isOver ? scene : { kind: 'now', job, sinceAt: at }, told };
}
