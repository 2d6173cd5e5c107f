// Clients that write as fast as the server answers, and remember what it acknowledged.
import { deepStrictEqual, ok } from 'node:assert';
import { EventEmitter, once } from 'node:events';
import { type Job, type JobPage, LIMITS, Refusal, STARTERS_NAMESPACE, unwrap } from '@scansion/protocol';
import { exportedRows, type Rig } from './rig.ts';
import { dial } from './simulated-starter.ts';

const JOBS = ['a', 'b', 'c'];
const FRAMES_A_BATCH = 15;
const ANSWER_MS = 60_000;

function lineOf(seq: number): string {
  const knobs = [{ name: 'size', value: 1, requested: 1, min: 1, max: 1e9 }];
  return JSON.stringify({ seq, atSeconds: seq, samples: { '/Code/count': { seq } }, status: { knobs } });
}

/** Each of `acknowledged` is among `stored`, and nothing is there twice. */
function expectOnce(what: string, acknowledged: unknown[], stored: unknown[]): void {
  const known = new Set(stored);
  deepStrictEqual(
    acknowledged.filter((one) => !known.has(one)),
    [],
    `These ${what} were lost`,
  );
  deepStrictEqual(known.size, stored.length, `Some ${what} were doubled`);
}

export class Burden {
  readonly #lastSeq = new Map(JOBS.map((job) => [job, 0]));
  readonly #acknowledged = { actions: [] as number[], rules: [] as number[], jobs: [] as number[] };
  /** On a slow machine, every life of the server could otherwise end before a write of some kind does. */
  readonly #eachAcknowledged = new EventEmitter();
  readonly #isLoaded = once(this.#eachAcknowledged, 'once');
  #number = 1;

  /** `begun` resolves when each kind of write is under way, and `ended` when all have lost the server. */
  bearOn(rig: Rig): { begun: Promise<unknown>; ended: Promise<unknown> } {
    const greeted = JOBS.map((job) => this.#greet(rig, job));
    const ask = async (
      kind: 'actions' | 'rules' | 'jobs',
      method: string,
      request: (number: number) => [string, object],
    ) => {
      await Promise.all(greeted);
      for (;;) {
        const number = ++this.#number;
        const [path, body] = request(number);
        const answer = await rig.request(`${method} ${path}`, body);
        if (answer.ok) this.#acknowledged[kind].push(number);
        if (Object.values(this.#acknowledged).every(({ length }) => length > 0)) this.#eachAcknowledged.emit('once');
        await answer.text();
      }
    };
    const ruleText = (number: number) => `id: rule-${number}\nwhen: farm.workers > ${number}\nsay: Many.\n`;
    const loops = [
      ...greeted.map(async (greeting) => {
        for (const send = await greeting; ; ) await send();
      }),
      ask('actions', 'POST', (value) => ['/jobs/a/actions', { knob: 'size', value }]),
      ask('rules', 'PUT', (number) => [`/rules/rule-${number}`, { text: ruleText(number), base: null }]),
      ask('jobs', 'POST', (number) => ['/jobs', { job: { name: `queued-${number}`, command: ['true'] } }]),
    ];
    const endOf = (error: unknown) => {
      if (error instanceof Refusal) throw error;
    };
    return {
      begun: Promise.all([...greeted, this.#isLoaded]),
      ended: Promise.all(loops.map((loop) => loop.catch(endOf))),
    };
  }

  /** Answers with the way to send the next batch. Like a spool, it sends again only what was not acknowledged. */
  async #greet(rig: Rig, job: string): Promise<() => Promise<void>> {
    const socket = await dial(rig, STARTERS_NAMESPACE);
    socket.on('command', (_command, answer) => answer({ ok: true }));
    const send = async (event = 'frames', more = {}) => {
      const first = (this.#lastSeq.get(job) ?? 0) + 1;
      const lines = Array.from({ length: FRAMES_A_BATCH }, (_, at) => lineOf(first + at));
      const nowSeconds = first + FRAMES_A_BATCH - 1;
      if (!socket.connected) throw new Error('The server has gone');
      unwrap(await socket.timeout(ANSWER_MS).emitWithAck(event, { nowSeconds, lines, ...more }));
      this.#lastSeq.set(job, nowSeconds);
    };
    const place = { directory: '/', user: 'bench', host: 'bench', labels: {}, capturesOutput: false };
    await send('hello', { job, starter: job, name: job, command: [job], protocol: 1, live: true, ...place });
    return send;
  }

  async check(rig: Rig) {
    for (const [job, lastSeq] of this.#lastSeq) {
      const stored = (await exportedRows(rig, job)).map(({ value }) => Number(value));
      ok(stored.length >= lastSeq, `Job ${job} has ${stored.length} of its ${lastSeq} frames`);
      deepStrictEqual(
        stored,
        stored.map((_, at) => at + 1),
      );
    }
    const { actions, rules, jobs } = this.#acknowledged;
    expectOnce(
      'actions',
      actions,
      (await rig.get<Job>('/jobs/a')).actions.map(({ to }) => to),
    );
    const saved = (await rig.get<{ rules: { id: string }[] }>('/rules')).rules.map(({ id }) => id);
    expectOnce(
      'rules',
      rules.map((number) => `rule-${number}`),
      saved,
    );
    const names: string[] = [];
    for (let page = 1; names.length === (page - 1) * LIMITS.jobsPerPage; page++) {
      names.push(...(await rig.get<JobPage>(`/jobs?state=queued&page=${page}`)).jobs.map(({ name }) => name));
    }
    expectOnce(
      'jobs',
      jobs.map((number) => `queued-${number}`),
      names,
    );
    const frames = [...this.#lastSeq.values()].reduce((sum, count) => sum + count);
    return { frames, actions: actions.length, rules: rules.length, jobs: jobs.length };
  }
}
