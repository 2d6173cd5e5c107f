// Follows every job that was sent to HTCondor, by its event log. Its folder stays until HTCondor has ended it, so a
// server that restarts takes up where it left off.
import type { LogState } from '@scansion/pool/condor';
import { isActive, messageOf, Refusal } from '@scansion/protocol';
import type { Draft } from '../../jobs/draft.ts';
import { outcomeOf, wallSecondsOf } from '../../jobs/outcome.ts';
import { addEvents } from '../../jobs/recording.ts';
import { log } from '../../log.ts';
import { noteHost } from '../batch/attempts.ts';
import { ANSWER_MS } from '../batch/program.ts';
import type { LauncherContext } from '../launcher.ts';
import { failJob } from '../orders.ts';
import { retryWithMore } from '../retry.ts';
import { askCondor } from './client.ts';
import { LAUNCH_ATTRIBUTE, type Launch } from './launches.ts';
import { type CondorProgress, hasCondorEnded } from './progress.ts';
import { importRecordings } from './recordings.ts';

const LOOK_MS = { least: 300, forEach: 2 };
const RETRY_MS = 10_000;
/** How often the queue is asked whether it still has the jobs whose logs are silent. */
const CHECK_MS = 300_000;
/** The hold of a job that used more than it asked for, and its subcode for disk. */
const OVER_REQUEST = { code: 34, ofDisk: 104 };

interface Followed {
  launch: Launch;
  job: string;
  /** What has been committed of its log. */
  heard?: LogState;
  isUnwanted?: boolean;
  isForgotten?: boolean;
  /** After a fault, or after condor_rm, nothing is asked for it until then. */
  restsUntilMs: number;
}

const constraintOf = (launches: Launch[]) =>
  `member(${LAUNCH_ATTRIBUTE}, {${launches.map(({ id }) => `"${id}"`)}}) =?= true`;

export class Follower {
  /** Why HTCondor did not answer the last time. */
  problem: string | null = null;
  readonly #context: LauncherContext;
  readonly #followed = new Map<string, Followed>();
  #timer: NodeJS.Timeout | undefined;
  #checkedAtMs = -Infinity;
  #isClosed = false;

  constructor(context: LauncherContext) {
    this.#context = context;
  }

  /** Call it once condor_submit has answered, or for a folder from before the server's start. */
  follow(launch: Launch): void {
    const job = launch.files.load()?.order.job;
    if (job === undefined) launch.remove();
    else this.#followed.set(launch.id, { launch, job, restsUntilMs: 0 });
    this.#plan();
  }

  /** If HTCondor is away, it is told when it is back. */
  withdraw(launch: string | undefined): void {
    const followed = this.#followed.get(launch ?? '');
    if (followed) followed.isUnwanted = true;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #plan(): void {
    if (this.#timer || this.#isClosed || this.#followed.size === 0) return;
    const look = async () => {
      await this.#look().catch((error) => this.#complain(error));
      this.#timer = undefined;
      this.#plan();
    };
    this.#timer = setTimeout(look, Math.max(LOOK_MS.least, LOOK_MS.forEach * this.#followed.size));
  }

  #complain(error: unknown): void {
    if (this.problem !== messageOf(error) && !this.#isClosed)
      log.warn({ cause: messageOf(error) }, "Could not follow HTCondor's jobs");
    this.problem = messageOf(error);
  }

  async #look(): Promise<void> {
    const all = [...this.#followed.values()];
    await Promise.all(all.map((one) => this.#read(one).catch((error) => this.#complain(error))));
    const due = all.filter(
      ({ launch, restsUntilMs }) => this.#followed.has(launch.id) && restsUntilMs <= performance.now(),
    );
    const unwanted = due.filter(({ isUnwanted, heard }) => isUnwanted && heard).slice(0, 1000);
    // condor_submit may outlive a server that is killed, so it is given its time.
    const untaken = due.filter(({ heard, launch }) => !heard && launch.ageMs > ANSWER_MS);
    const isCheckDue = untaken.length > 0 || performance.now() - this.#checkedAtMs > CHECK_MS;
    for (const one of [...unwanted, ...untaken]) one.restsUntilMs = performance.now() + RETRY_MS;
    if (unwanted.length > 0) {
      // It fails too if they have all just ended.
      await askCondor('condor_rm', ['-constraint', constraintOf(unwanted.map(({ launch }) => launch))]).catch(() => {
        this.#checkedAtMs = -Infinity;
      });
    }
    if (isCheckDue) await this.#check(due, untaken);
  }

  async #check(all: Followed[], untaken: Followed[]): Promise<void> {
    this.#checkedAtMs = performance.now() - CHECK_MS + RETRY_MS;
    const listing = await askCondor('condor_q', [
      '-constraint',
      `${LAUNCH_ATTRIBUTE} =!= undefined`,
      '-af',
      LAUNCH_ATTRIBUTE,
    ]);
    [this.problem, this.#checkedAtMs] = [null, performance.now()];
    const listed = new Set(listing.split('\n'));
    // A job's end is in its log before it leaves the queue, and the log is read first.
    for (const one of all) one.isForgotten = one.heard !== undefined && !listed.has(one.launch.id);
    for (const one of untaken) if (!listed.has(one.launch.id) && !one.launch.readLog()) await this.#submitLate(one);
  }

  /** The server stopped between the commit and condor_submit. */
  async #submitLate({ launch, job }: Followed): Promise<void> {
    const { ledger } = this.#context;
    if (ledger.queued.get(job)?.pool?.condor?.launch !== launch.id) return this.#drop(launch);
    await launch.submit().catch(async (error) => {
      await failJob(ledger, job, messageOf(error));
      this.#drop(launch);
    });
  }

  async #read(one: Followed): Promise<void> {
    const { launch, job, isForgotten } = one;
    const { ledger, transfers } = this.#context;
    const state = launch.readLog();
    if (!state || (state === one.heard && !isForgotten)) return;
    const status = isForgotten && !hasCondorEnded(state) ? 'forgotten' : state.status;
    const hasEnded = hasCondorEnded({ status });
    try {
      if (hasEnded) await importRecordings(ledger, job, launch);
      if (status === 'completed') launch.moveFetchedTo(transfers.archives.pathsOf(job).fetched);
      const lastWords = hasEnded ? launch.files.readLastWords() : '';
      one.isUnwanted =
        !(await ledger.edit(job, (draft) => this.#take(draft, launch, { ...state, status, lastWords }))) ||
        one.isUnwanted;
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'not-found') throw error;
      one.isUnwanted = true;
    }
    one.heard = state;
    if (hasEnded) this.#drop(launch);
  }

  /** Says whether the job is still wanted. */
  async #take(draft: Draft, launch: Launch, news: Partial<CondorProgress>): Promise<boolean> {
    const { record } = draft;
    const { condor, placement } = record.submission ?? {};
    if (condor?.launch !== launch.id || !placement) return false;
    const host = news.slot ?? record.starters.at(-1)?.identity.host ?? null;
    await noteHost(draft, 'condor', host, this.#context.database);
    draft.changeSubmission((submission) => {
      submission.condor = { ...condor, ...news };
      const { code, subcode } = news.hold ?? {};
      const isShort =
        news.status === 'held' &&
        condor.status !== 'held' &&
        code === OVER_REQUEST.code &&
        subcode !== OVER_REQUEST.ofDisk;
      const event = isShort && retryWithMore(submission, host ?? 'its slot', 0);
      if (event) addEvents(record, wallSecondsOf(record), [event]);
    });
    return isActive(outcomeOf(record)) && record.submission?.placement !== null && !record.submission?.isCancelled;
  }

  #drop(launch: Launch): void {
    launch.remove();
    this.#followed.delete(launch.id);
  }
}
