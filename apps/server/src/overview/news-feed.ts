// Turns changes of jobs into news. Each change costs a comparison with what was last seen of that one job.
import { type Job, type News, OVERVIEW_LIMITS, stillHolds, type Verdict } from '@scansion/protocol';

interface Seen {
  attempts: number;
  verdicts: Verdict[];
  /** The findings that were told since the last action. One that comes and goes is news only once. */
  told: Set<string>;
}

type Story = Pick<News, 'kind' | 'text' | 'tone'>;

const faultOf = ({ findings }: Job) => findings.find((finding) => stillHolds(finding) && finding.severity !== 'info');

function seenOf(job: Job, told: Set<string>): Seen {
  return { attempts: job.submission?.attempts.length ?? 0, verdicts: job.actions.map(({ verdict }) => verdict), told };
}

function storiesOf(job: Job, seen: Seen): Story[] {
  const stories: Story[] = [];
  const attempt = job.submission?.attempts.slice(seen.attempts).at(-1);
  if (attempt) stories.push({ kind: 'match', text: `Placed on ${attempt.host}.`, tone: 'info' });
  for (const [index, { verdict, knob, from, to }] of job.actions.entries()) {
    if (verdict === seen.verdicts[index]) continue;
    const change = `${knob} from ${from} to ${to}`;
    if (verdict === 'pending') stories.push({ kind: 'action', text: `Changed ${change}.`, tone: 'info' });
    else {
      const tone = verdict === 'helped' ? 'good' : verdict === 'hurt' ? 'warning' : 'info';
      stories.push({ kind: 'verdict', text: `Changing ${change}: ${verdict.replace('-', ' ')}.`, tone });
      seen.told.clear();
    }
  }
  const fault = faultOf(job);
  // While an action has the headline, a finding is either about to go or can wait for its turn.
  if (fault && fault.id === job.headline.finding?.id && !seen.told.has(fault.id)) {
    seen.told.add(fault.id);
    stories.push({ kind: 'finding', ...job.headline });
  }
  return stories;
}

export class NewsFeed {
  readonly #seen = new Map<string, Seen>();
  #news: News[] = [];
  #lastId = 0;

  constructor(queued: Job[]) {
    for (const job of queued) this.know(job);
  }

  /** What a job had been through before the server's start is no news. */
  know(job: Job): void {
    this.#seen.set(job.id, seenOf(job, new Set(job.findings.filter(stillHolds).map(({ id }) => id))));
  }

  /** Newest first. */
  get news(): News[] {
    return this.#news;
  }

  /** Answers with the news that the change made. */
  hear(job: Job, hasEnded: boolean, at: number): News[] {
    const known = this.#seen.get(job.id);
    const seen = known ?? { attempts: 0, verdicts: [], told: new Set<string>() };
    // Of a job that is first heard of at its end, only the end is new.
    const stories = hasEnded && !known ? [] : storiesOf(job, seen);
    if (hasEnded) {
      this.#seen.delete(job.id);
      stories.push({ kind: 'end', ...job.headline });
    } else this.#seen.set(job.id, seenOf(job, seen.told));
    const fresh = stories.map((story) => {
      this.#lastId = Math.max(this.#lastId + 1, at);
      return { ...story, id: this.#lastId, at, job: job.id, name: job.name };
    });
    if (fresh.length > 0) this.#news = [...fresh.toReversed(), ...this.#news].slice(0, OVERVIEW_LIMITS.news);
    return fresh;
  }
}
