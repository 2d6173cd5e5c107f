// One row of the route table. A handler runs only for a caller with the row's permission, on input that fits its schemas.
import type { Answers, Method } from '@scansion/protocol';
import type { Request, Response } from 'express';
import type * as z from 'zod';
import type { Permission } from '../access/roles.ts';
import type { Holder } from '../access/tokens.ts';
import type { Services } from '../services.ts';

/** `identify` takes a token of any role, and `open` needs none. */
type Access = Permission | 'identify' | 'open';

type ParamsOf<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamsOf<Tail>
    : Rest
  : never;

interface Call<Path, Needed, Query, Body> {
  params: Record<ParamsOf<Path>, string>;
  query: Query;
  body: Body;
  holder: Needed extends 'open' ? undefined : Holder;
  request: Request;
  response: Response;
}

/** A route that the protocol's table of answers does not have can answer with nothing but a file. */
type AnswerOf<Route> = Route extends keyof Answers ? Answers[Route] : Promise<void>;

interface Row<Verb, Path, Needed, Query, Body, Answer> {
  method: Verb;
  /** Under /api/v1, with parameters as `:name`. */
  path: Path;
  /** For the few paths that other tools expect outside /api/v1. */
  atRoot?: true;
  summary: string;
  permission: Needed;
  /** A peer's token may use it too, on its own jobs. */
  forPeers?: true;
  /** Its body is bytes, which the handler gets as `request.body`. */
  takesBytes?: true;
  /** Whether it changes a job, the pool, the rules or the server. */
  changes: boolean;
  query?: z.ZodType<Query>;
  /** `name` is what a refusal calls it, such as "The rule". */
  body?: { name: string; schema: z.ZodType<Body>; limitBytes?: number };
  /** The media types of an answer that the handler writes to `response` itself. Otherwise its result is sent as JSON. */
  sends?: string[];
  /** Its answer is the same on every server, so nothing in it is private. */
  isConstant?: true;
  handle(call: Call<Path, Needed, Query, Body>, services: Services): Answer | Promise<Answer>;
}

export type Route = Row<Method, string, Access, unknown, unknown, unknown>;

/** Gives a row's handler the types of its path, its schemas and its answer. */
export function route<
  Verb extends Method,
  Path extends string,
  Needed extends Access,
  Query = undefined,
  Body = undefined,
>(row: Row<Verb, Path, Needed, Query, Body, NoInfer<AnswerOf<`${Verb} ${Path}`>>>): Route {
  return row as Route;
}

export function fullPathOf({ path, atRoot }: Route): string {
  return atRoot ? path : `/api/v1${path}`;
}

/** The answer of a route that has nothing more to say, once its work is done. */
export async function done(work: unknown): Promise<{ ok: true }> {
  await work;
  return { ok: true };
}

/** Aborted once nobody waits for the answer. */
export function untilLeft(response: Response): AbortSignal {
  const left = new AbortController();
  response.on('close', () => left.abort());
  return left.signal;
}
