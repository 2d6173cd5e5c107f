// One starter's connection: frames come up, commands go down.

import {
  type Command,
  type Frame,
  type Identity,
  type Job,
  type JobIdentity,
  LIMITS,
  maskSpec,
  type Receipt,
  Refusal,
  type Reply,
  type ServerToStarter,
  type StarterToServer,
} from '@scansion/protocol';
import { backlogSchema, batchSchema, helloSchema, parse } from '@scansion/protocol/schemas';
import type { Socket } from 'socket.io';
import { describeJob } from '../jobs/describe.ts';
import type { Draft } from '../jobs/draft.ts';
import type { Fixes } from '../jobs/fixes.ts';
import { starterRoleOf } from '../jobs/launcher-hooks.ts';
import type { Link } from '../jobs/links.ts';
import { outcomeOf } from '../jobs/outcome.ts';
import { restMsOf } from '../jobs/pace.ts';
import { readLines } from '../jobs/read-lines.ts';
import type { Services } from '../services.ts';
import type { JobRecord, Starter } from '../store/records.ts';
import { makeAnswering } from './answering.ts';
import { demandRoomForJob, demandRoomForStarter } from './job-limits.ts';

const COMMAND_SECONDS = 5;

type BareReceipt = Omit<Receipt, 'refused'> & { job?: Job };
type StarterSocket = Socket<StarterToServer, ServerToStarter>;

export function serveStarter(
  socket: StarterSocket,
  holder: Identity,
  { ledger, links, intake, catalogue }: Services,
  isWatched: (job: JobIdentity) => boolean,
): void {
  let greeted: { identity: JobIdentity; startedAt: number } | undefined;
  let link: Link | undefined;
  let bornAtSeconds = 0;
  const setClock = (nowSeconds: number) => {
    bornAtSeconds = performance.now() / 1000 - nowSeconds;
  };
  const ageSeconds = () => performance.now() / 1000 - bornAtSeconds;
  const unlink = () => link && links.remove(link);

  /** While the server has yet to restore the job. */
  const hold = ({ job, starter }: JobIdentity, frames: Frame[]): Promise<BareReceipt> | undefined =>
    ledger.restoration.hold(job, starter, holder, frames)?.then((lastSeq) => ({ lastSeq }));

  async function hello(input: unknown) {
    const { protocol: _, nowSeconds, live, lines = [], ...told } = parse(helloSchema, input, 'The hello');
    const identity = maskSpec(told);
    demandRoomForJob(holder, ledger, identity.job);
    const { valid, refused } = readLines(identity.job, lines);
    const startedAt = Math.round(Date.now() - nowSeconds * 1000);
    unlink();
    greeted = undefined;
    setClock(nowSeconds);
    let isCancelled = false;
    const receipt = await (hold(identity, valid) ??
      ledger.edit(
        identity.job,
        (draft) => {
          demandOwner(holder, draft.record, identity);
          demandRoomForStarter(draft.record, identity);
          const starter = draft.join(identity, startedAt);
          if (live && !starter.end) draft.setSilent(false);
          for (const frame of valid) draft.accept(starter, frame);
          isCancelled = draft.record.unheardCancel !== undefined && !starter.end;
          return receiptFor(starter, draft);
        },
        { orCreate: { origin: identity, owner: holder.name, startedAt } },
      ));
    greeted = { identity, startedAt };
    if (live && socket.connected) {
      unlink();
      link = {
        job: identity.job,
        starter: identity.starter,
        ageSeconds,
        send: (command) => send(socket, command),
        drop: () => socket.conn.close(true),
      };
      links.add(link);
      // If this is lost too, its next hello gets it.
      if (isCancelled) link.send({ kind: 'cancel' }).catch(() => {});
    }
    return { refused, ...(await withFix(receipt, catalogue.fixes)) };
  }

  async function frames(input: unknown) {
    if (!greeted) throw new Refusal('conflict', 'Frames came before "hello". Send it first, and wait for its answer.');
    const { identity, startedAt } = greeted;
    const { nowSeconds, lines } = parse(batchSchema, input, 'The batch');
    setClock(nowSeconds);
    const { valid, refused } = readLines(identity.job, lines);
    const receipt = await (hold(identity, valid) ??
      ledger.edit(identity.job, (draft) => {
        // The job may have been removed since the hello, and its id taken by another.
        demandOwner(holder, draft.record, identity);
        const starter = draft.join(identity, startedAt);
        for (const frame of valid) draft.accept(starter, frame);
        return receiptFor(starter, draft);
      }));
    const jobs = ledger.running.size + ledger.restoration.size;
    const mostMs = isWatched(identity) ? undefined : restMsOf(ledger.running.get(identity.job), jobs);
    // Starters that came back together must not stay in step.
    const restMs = mostMs && Math.round(mostMs * (0.5 + Math.random() / 2));
    return { refused, restMs, ...(await withFix(receipt, catalogue.fixes)) };
  }

  async function backlog(input: unknown) {
    const { job, frames, isAll } = parse(backlogSchema, input, 'The backlog');
    const read = frames.map(({ starter, line }) => ({ id: starter, ...readLines(job, [line]) }));
    await ledger.edit(job, (draft) => {
      const { starters } = draft.record;
      const own = read.map(({ id, valid }) => ({ valid, starter: findStarter(holder, draft.record, id) }));
      if (isAll) for (const { identity } of starters) demandOwner(holder, draft.record, identity);
      for (const { starter, valid } of own) for (const frame of valid) draft.accept(starter, frame);
      const open = starters.filter(({ end }) => !end);
      const isHeard = open.some(({ identity }) => links.get(job, identity.starter));
      if (isAll && !isHeard && outcomeOf(draft.record).state === 'running') draft.setSilent(true);
    });
    return { refused: read.flatMap(({ refused }) => refused) };
  }

  const answering = makeAnswering();
  const paced = intake.open(() => greeted !== undefined && isWatched(greeted.identity));
  socket
    .on('backlog', answering(paced(backlog)))
    .on('hello', answering(paced(hello)))
    .on('frames', answering(paced(frames)))
    .on('disconnect', unlink);
}

/** The conclusion rides on the last receipt, so that `run` can end with it and wait for nothing more. */
function receiptFor({ lastSeq, end, identity }: Starter, { record, analysis }: Draft): BareReceipt {
  if (!end) return { lastSeq };
  // Of several starters, only the last has anything to say.
  const isShared = record.starters.length > 1 || identity.task !== undefined;
  if (isShared && outcomeOf(record).state === 'running') return { lastSeq };
  const job = describeJob(record, analysis);
  const { efficiency, account, gpu, steps, unavailable, findings, actions, advice, slurm, exitCode, totals, hosts } =
    job;
  const helped = actions.filter(
    ({ id, verdict, undoes }) =>
      verdict === 'helped' && undoes === null && !actions.some((other) => other.undoes === id),
  );
  const whole = isShared ? { exitCode, totals, hosts } : undefined;
  return {
    lastSeq,
    job,
    conclusion: {
      efficiency,
      account,
      gpu,
      steps,
      unavailable,
      finding: findings[0] ?? null,
      helped,
      advice,
      slurm,
      whole,
    },
  };
}

async function withFix({ job, ...receipt }: BareReceipt, fixes: Fixes): Promise<Omit<Receipt, 'refused'>> {
  const [finding] = job ? fixes.findingsOf(job) : [];
  if (!job || !finding?.fix || !receipt.conclusion) return receipt;
  return { ...receipt, conclusion: { ...receipt.conclusion, finding, reruns: await fixes.rerunsOf(job) } };
}

function demandOwner(
  holder: Identity,
  { owner, submission }: JobRecord,
  { job, starter, guestOf, start }: JobIdentity,
): void {
  const isKnown = (id: string) =>
    start ? id === start.of || id.startsWith(`${start.of}-`) : id === (guestOf ?? starter);
  const wasSent = holder.role === starterRoleOf(submission) && submission?.starters.some(isKnown);
  if (holder.role === 'operator' || holder.name === owner || wasSent) return;
  throw new Refusal('forbidden', `Job ${job} was reported with another token. Use that one, or start a new job.`);
}

function findStarter(holder: Identity, record: JobRecord, id: string): Starter {
  const starter = record.starters.find(({ identity }) => identity.starter === id);
  if (!starter) throw new Refusal('conflict', `Starter ${id} has not said "hello". Send that first.`);
  demandOwner(holder, record, starter.identity);
  return starter;
}

async function send(socket: StarterSocket, command: Command): Promise<void> {
  const reply: Reply | undefined = await socket
    .timeout(COMMAND_SECONDS * 1000)
    .emitWithAck('command', command)
    .catch(() => undefined);
  if (reply?.ok) return;
  if (typeof reply?.error?.message === 'string') {
    const code = reply.error.code === 'bad-input' ? 'bad-input' : 'conflict';
    throw new Refusal(code, reply.error.message.slice(0, LIMITS.textLength));
  }
  throw new Refusal(
    'timeout',
    `The job's starter did not answer within ${COMMAND_SECONDS} s; it may be stopped or cut off. ` +
      'It may still act on this, so look at the job before you try again.',
  );
}
