// The files that travel with a job, as tar archives.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { LIMITS, Refusal } from '@scansion/protocol';
import { parse, partSchema, uploadIdSchema } from '@scansion/protocol/schemas';
import type { Progress } from '@scansion/transfer';
import type { Request, Response } from 'express';
import type { Holder } from '../access/tokens.ts';
import { writePart } from '../jobs/files/parts.ts';
import { starterRoleOf } from '../jobs/launcher-hooks.ts';
import type { Services } from '../services.ts';
import { done, route } from './route.ts';

const TAR = 'application/x-tar';

const bytesOf = ({ body }: Request): Buffer => (Buffer.isBuffer(body) ? body : Buffer.alloc(0));

async function sendArchive(response: Response, path: string, at: number, onProgress?: Progress): Promise<void> {
  const totalBytes = await stat(path).then(
    ({ size }) => size,
    () =>
      Promise.reject(
        new Refusal(
          'not-found',
          `The server has no files of this job. It keeps those that were not fetched for ${LIMITS.fetchedDays} days.`,
        ),
      ),
  );
  response
    .attachment('files.tar')
    .type(TAR)
    .set('Content-Length', String(Math.max(0, totalBytes - at)));
  const stream = createReadStream(path, { start: at });
  const sending = pipeline(stream, response);
  stream.on('data', () => onProgress?.({ doneBytes: at + stream.bytesRead, totalBytes }));
  // Whoever left asks again from where they were.
  await sending.catch(() => {});
}

/** Only the starter of the attempt under way knows its own id. */
async function demandStarter(
  { job, starter }: Record<'job' | 'starter', string>,
  holder: Holder,
  { catalogue }: Services,
) {
  const { pool, head } = (await catalogue.find(job).catch(() => undefined)) ?? {};
  const isOwn =
    pool?.placement?.starter === starter && (holder.role === 'operator' || holder.role === starterRoleOf(pool));
  if (head && pool?.files && isOwn) return { id: head.id, spec: pool.spec };
  throw new Refusal('forbidden', "Only the job's own starter moves its files.");
}

export const FILE_ROUTES = [
  route({
    method: 'PUT',
    path: '/uploads/:upload',
    summary: 'Upload a part of the archive that a job is to send',
    permission: 'change',
    forPeers: true,
    changes: true,
    takesBytes: true,
    query: partSchema,
    handle: ({ params, query, holder, request }, { transfers }) =>
      done(
        transfers.archives.receive(holder.name, parse(uploadIdSchema, params.upload, 'The upload'), {
          ...query,
          bytes: bytesOf(request),
        }),
      ),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/files',
    summary: 'Get the archive of the fetched files that the server keeps',
    permission: 'change',
    forPeers: true,
    changes: false,
    query: partSchema,
    sends: [TAR],
    handle: async ({ params, query, response }, { catalogue, transfers }) =>
      sendArchive(response, transfers.archives.pathsOf((await catalogue.findHead(params.job)).id).fetched, query.at),
  }),
  route({
    method: 'DELETE',
    path: '/jobs/:job/files',
    summary: 'Remove that archive, once its files are in place',
    permission: 'change',
    forPeers: true,
    changes: true,
    handle: async ({ params }, { catalogue, transfers }) =>
      done(transfers.release((await catalogue.findHead(params.job)).id)),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/starters/:starter/sent',
    summary: "For a job's starter: get the archive that the job sends",
    permission: 'report',
    changes: false,
    query: partSchema,
    sends: [TAR],
    async handle({ params, query, holder, response }, services) {
      const [{ id }, { transfers }] = [await demandStarter(params, holder, services), services];
      await sendArchive(response, transfers.archives.pathsOf(id).sent, query.at, transfers.progressOf(id, 'sent'));
    },
  }),
  route({
    method: 'PUT',
    path: '/jobs/:job/starters/:starter/fetched',
    summary: "For a job's starter: upload a part of the archive that the job fetches",
    permission: 'report',
    changes: true,
    takesBytes: true,
    query: partSchema,
    async handle({ params, query, holder, request }, services) {
      const [{ id, spec }, { transfers }, bytes] = [
        await demandStarter(params, holder, services),
        services,
        bytesOf(request),
      ];
      if (!spec.fetch) throw new Refusal('conflict', 'The job fetches nothing.');
      await writePart(transfers.archives.pathsOf(id).fetched, { ...query, bytes });
      return done(transfers.progressOf(id, 'fetched')({ doneBytes: query.at + bytes.length, totalBytes: query.of }));
    },
  }),
];
