// What an operator, or the automatic tuner, does to a running job.
import { randomUUID } from 'node:crypto';
import type { ActionRequest } from '@scansion/analysis';
import {
  type Action,
  formatSeconds,
  type Job,
  type ProfileRequest,
  Refusal,
  type RefusalCode,
} from '@scansion/protocol';
import type { JobRecord, Starter } from '../store/records.ts';
import type { Draft } from './draft.ts';
import type { Ledger } from './ledger.ts';
import type { Link, Links } from './links.ts';
import { endLeftovers, starterState } from './local-processes.ts';
import { currentStarters, wallSecondsOf } from './outcome.ts';
import type { Snapshot } from './snapshot.ts';

const FRESH_SECONDS = 10;
/** The tuner needs no time to read and think. */
const AUTO_FRESH_SECONDS = 3;
const UNHEARD: RefusalCode[] = ['unavailable', 'timeout'];

type Untimed<Each> = Each extends unknown ? Omit<Each, 'atSeconds'> : never;

const notRunning = (verb: string, { name, state }: Job) =>
  new Refusal('conflict', `Cannot ${verb} ${name}: it is not running (${state}).`);

export class Control {
  readonly #ledger: Ledger;
  readonly #links: Links;

  constructor(ledger: Ledger, links: Links) {
    this.#ledger = ledger;
    this.#links = links;
  }

  /**
   * The job's frames wait while its starters answer, so an action that all refused is never stored or shown.
   * One whose answer is lost may have been taken. It is stored, and its trial shows whether the knob moved.
   */
  async act({ job }: Snapshot, request: Untimed<ActionRequest>): Promise<Action> {
    let isConfirmed = true;
    const change = async (draft: Draft) => {
      const atSeconds = this.#nowSeconds(draft);
      const { action, isNew } = draft.analysis.begin({ ...request, atSeconds });
      if (isNew) {
        if (action.recommendation) demandFresh(atSeconds - wallSecondsOf(draft.record));
        isConfirmed = await this.#setKnob(draft, action);
        draft.addAction(action);
      }
      return structuredClone(action);
    };
    // Beginning an action also ends the trial before it, which must go on if no starter takes the change.
    const action = await this.#ledger.edit(job.id, change, { revertible: true });
    if (isConfirmed) return action;
    const next = `It is recorded as action ${action.id}, whose verdict will say whether ${action.knob} changed.`;
    throw new Refusal('timeout', `The job's starter did not answer; it may be stopped or cut off. ${next}`);
  }

  /** Takes the tuner's own next action. Does nothing while the job's frames are behind, as after an outage. */
  steer(job: string): Promise<void> {
    const change = async (draft: Draft) => {
      const { record, analysis } = draft;
      const atSeconds = this.#nowSeconds(draft);
      const isLinked = currentStarters(record).every(
        ({ end, identity }) => end || this.#links.get(job, identity.starter),
      );
      const isFresh = atSeconds - wallSecondsOf(record) <= AUTO_FRESH_SECONDS;
      const action = isLinked && isFresh && analysis.steer(atSeconds);
      if (!action) return;
      await this.#setKnob(draft, action);
      draft.addAction(action);
    };
    return this.#ledger.edit(job, change, { revertible: true });
  }

  setAuto({ job }: Snapshot, on: boolean): Promise<void> {
    return this.#ledger.edit(job.id, (draft) => {
      draft.analysis.setAuto(on);
      draft.touch();
    });
  }

  async command({ job, openStarters }: Snapshot, kind: 'pause' | 'continue'): Promise<void> {
    if (job.state !== 'running') throw notRunning(kind, job);
    const sent = await Promise.allSettled(openStarters.map(async (id) => this.#link(job.id, id).send({ kind })));
    const failed = sent.find((result) => result.status === 'rejected');
    if (failed) throw failed.reason;
  }

  /** While its starters are in touch it needs no store, so a job can be cancelled even when the disk is full. */
  async cancel({ job, openStarters }: Snapshot): Promise<void> {
    if (job.state !== 'running' && job.state !== 'lost') throw notRunning('cancel', job);
    const sent = await Promise.allSettled(
      openStarters.map(async (id) => this.#link(job.id, id).send({ kind: 'cancel' })),
    );
    const refused = sent.find((result) => result.status === 'rejected' && !UNHEARD.includes(result.reason.code));
    if (refused?.status === 'rejected') throw refused.reason;
    const told = openStarters.filter((_, at) => sent[at]?.status === 'fulfilled');
    if (told.length > 0 && told.length === openStarters.length) return;

    const unheard = await this.#ledger.edit(job.id, ({ record }) => {
      const starters = currentStarters(record);
      if (starters.length === 0 || starters.some(({ end }) => end?.reason)) throw notRunning('cancel', job);
      const isUnheard = ({ identity, end }: Starter) =>
        end ? end.exitCode === null : !told.includes(identity.starter);
      return starters.filter(isUnheard).map(({ identity }) => identity);
    });
    // A starter that lives is left to do it, since it may be reporting to another server that has a copy of this store.
    const areOrphans = unheard.length > 0 && unheard.every((identity) => starterState(identity) === 'gone');
    const areEnded = areOrphans && (await endLeftovers(job.id));
    const ids = unheard.map(({ starter }) => starter);
    await this.#ledger.edit(job.id, (draft) => draft.cancelWithout(ids, areEnded));
    // One that has come back meanwhile said its hello before this was on record.
    for (const id of ids)
      this.#links
        .get(job.id, id)
        ?.send({ kind: 'cancel' })
        .catch(() => {});
  }

  /** Answers at once. The job's `profiles` then shows how it goes. */
  async profile({ job, openStarters }: Snapshot, asked: Omit<ProfileRequest, 'id'>): Promise<{ id: string }> {
    const { pid } = asked;
    if (job.state !== 'running' || openStarters.length === 0) {
      throw notRunning('profile', job);
    }
    if (pid !== undefined && !job.processes.some((row) => row.pid === pid)) {
      throw new Refusal('not-found', `The job has no process ${pid}. Take a pid from its "processes".`);
    }
    const request = { ...asked, id: randomUUID() };
    const starter = await this.#ledger.edit(job.id, ({ record }) => starterToProfile(record, pid));
    await this.#link(job.id, starter).send({ kind: 'profile', request });
    return { id: request.id };
  }

  /** Says whether a starter confirmed it. Throws if all refused. */
  async #setKnob({ record, analysis }: Draft, { knob, to }: Action): Promise<boolean> {
    const links = currentStarters(record)
      .filter(({ end, status }) => !end && status.knobs?.some(({ name, available }) => name === knob && available))
      .map((starter) => this.#link(record.id, starter.identity.starter));
    const { fallback } = analysis;
    const sent = await Promise.allSettled(links.map((link) => link.send({ kind: 'set', knob, value: to, fallback })));
    // If even one starter took it, the job has changed, and its history must say so.
    if (sent.some((result) => result.status === 'fulfilled')) return true;
    if (sent.some((result) => result.status === 'rejected' && result.reason.code === 'timeout')) return false;
    throw (
      sent.find((result) => result.status === 'rejected')?.reason ??
      new Refusal('conflict', `The part of the job that obeyed "${knob}" has ended, so there is nothing to change.`)
    );
  }

  #link(job: string, starter: string): Link {
    const link = this.#links.get(job, starter);
    if (link) return link;
    throw new Refusal(
      'unavailable',
      "The job's starter is out of touch. Check that its host can reach this server, then try again.",
    );
  }

  /** By the starters' own clocks, which are the ones that date the samples around an action. */
  #nowSeconds({ record }: Draft): number {
    const clocks = record.starters.map(({ identity, offsetSeconds }) => {
      const link = this.#links.get(record.id, identity.starter);
      return link ? offsetSeconds + link.ageSeconds() : 0;
    });
    return Math.max(wallSecondsOf(record), ...clocks);
  }
}

/** The one that has this process, or else the busiest process of all. */
function starterToProfile(record: JobRecord, pid: number | undefined): string {
  const weightOf = ({ status }: Starter) =>
    Math.max(0, ...(status.processes ?? []).map((row) => (pid === undefined ? row.cpuCores : Number(row.pid === pid))));
  const [chosen] = currentStarters(record)
    .filter(({ end }) => !end)
    .sort((a, b) => weightOf(b) - weightOf(a));
  return chosen?.identity.starter ?? '';
}

function demandFresh(ageSeconds: number): void {
  if (ageSeconds <= FRESH_SECONDS) return;
  throw new Refusal(
    'conflict',
    `This advice rests on measurements ${formatSeconds(ageSeconds)} old. Wait for the job's data to catch up.`,
  );
}
