// What each route of the API answers with. The server's handlers, the clients' calls and the OpenAPI document are all
// held to this table. A route that sends a file has no row.

import * as z from 'zod';
import { identity, viewerLink } from './answers/access.ts';
import { chart } from './answers/chart.ts';
import { instant, named, text, texts } from './answers/fields.ts';
import { finding } from './answers/findings.ts';
import { host, hostList } from './answers/hosts.ts';
import { job, jobPage, removal } from './answers/jobs.ts';
import { jobNeeds } from './answers/needs.ts';
import { peer } from './answers/peers.ts';
import { jobSpec, submitted } from './answers/submissions.ts';
import { action } from './answers/tuning.ts';
import type { Comparison, Gate } from './comparison.ts';
import type { HostNow, Lanes, Output, OutputPart, SeriesList } from './live.ts';
import type { RerunPlan } from './next-run.ts';
import type { Overview } from './overview.ts';
import type { LoadHistory, MatchFeed } from './pool.ts';
import type { Stage } from './presenting.ts';
import type { Inspection, Replay, RuleCheck, RuleDetail, RuleLanguage, RuleSummary, Thresholds } from './rules.ts';
import type { Benchmark, CallTree } from './schemas/index.ts';
import { offerTermsSchema } from './schemas/peers.ts';
import type { Sweep } from './sweeps.ts';

export { NAMED, named } from './answers/fields.ts';
export { allocation, attempt, match } from './answers/submissions.ts';

/** For an answer whose fields are not promised to other programs. Its type is its one definition. */
const undocumented = <Answer>() => z.object({}) as z.ZodType<Answer>;

const done = named('Done', z.object({ ok: z.literal(true) }));

export const ANSWERS = {
  'GET /jobs': jobPage,
  'POST /jobs': submitted,
  'POST /specs': jobSpec,
  'POST /arrays': z.object({
    ids: texts.nullable().describe('Null if they cannot go as an array. None was submitted.'),
  }),
  'PUT /uploads/:upload': done,
  'DELETE /jobs/:job/files': done,
  'PUT /jobs/:job/starters/:starter/fetched': done,
  'POST /jobs/remove': removal,
  'GET /jobs/:job': job,
  'DELETE /jobs/:job': done,
  'GET /jobs/:job/chart': chart,
  'GET /jobs/:job/lanes': undocumented<Lanes>(),
  'GET /jobs/:job/needs': jobNeeds,
  'GET /jobs/:job/previous': z.object({ id: text.nullable() }),
  'GET /jobs/:job/compare/:other': undocumented<Comparison>(),
  'GET /jobs/:job/gate': undocumented<Gate>(),
  'GET /jobs/:job/rerun': undocumented<RerunPlan>(),
  'POST /jobs/:job/rerun': submitted,
  'GET /sweeps/:id': undocumented<Sweep>(),
  'GET /jobs/:job/series': undocumented<SeriesList>(),
  'GET /jobs/:job/output': undocumented<Output | OutputPart>(),
  'GET /jobs/:job/replay': z.object({ findings: z.array(finding) }),
  'POST /jobs/:job/profiles': z.object({ id: text }),
  'GET /jobs/:job/profiles/:profile': undocumented<CallTree>(),
  'POST /jobs/:job/actions': action,
  'POST /jobs/:job/actions/:action/undo': action,
  'POST /jobs/:job/auto': done,
  'POST /jobs/:job/pause': done,
  'POST /jobs/:job/continue': done,
  'POST /jobs/:job/cancel': done,

  'GET /matches': undocumented<MatchFeed>(),
  'GET /load': undocumented<LoadHistory>(),
  'GET /hosts': hostList,
  'POST /hosts/:host/drain': host,
  'DELETE /hosts/:host': done,
  'GET /benchmarks': undocumented<{ benchmarks: Benchmark[] }>(),
  'POST /benchmarks': done,
  'POST /benchmarks/run': undocumented<{ ok?: true; jobs?: string[] }>(),
  'DELETE /benchmarks/:name': done,

  'GET /peers': z.object({ peers: z.array(peer) }),
  'POST /peers': peer,
  'DELETE /peers/:name': done,

  'GET /presentation': undocumented<Stage>(),
  'PUT /presentation': undocumented<Stage>(),
  'DELETE /presentation': done,

  'GET /rules': undocumented<{ rules: RuleSummary[] }>(),
  'POST /rules': z.object({ saved: texts, unchanged: texts }),
  'GET /rules/:id': undocumented<RuleDetail>(),
  'PUT /rules/:id': undocumented<RuleDetail>(),
  'DELETE /rules/:id': done,
  'POST /rules/:id/mode': undocumented<RuleDetail>(),
  'POST /rules/:id/restore': undocumented<RuleDetail>(),
  'GET /thresholds': undocumented<Thresholds>(),
  'PUT /thresholds': undocumented<Thresholds>(),
  'GET /language': undocumented<RuleLanguage>(),
  'GET /language/schema': undocumented<object>(),
  'POST /drafts/check': undocumented<RuleCheck>(),
  'POST /drafts/inspect': undocumented<Inspection>(),
  'POST /drafts/capture': z.object({ text }),
  'POST /drafts/replay': undocumented<Replay>(),

  'GET /overview': undocumented<Overview>(),
  'GET /links': z.object({ links: z.array(viewerLink) }),
  'POST /links': viewerLink,
  'DELETE /links/:name': done,

  'POST /session': identity.extend({ session: text }),
  'GET /me': identity,
  'POST /downloads': z.object({ ticket: text }),
  'GET /healthz': done,
  'GET /host': undocumented<HostNow>(),
  'GET /tokens': z.object({
    tokens: z.array(identity.extend({ createdAt: instant, offer: offerTermsSchema.optional() })),
  }),
  'POST /tokens': identity.extend({ token: text }),
  'DELETE /tokens/:name': done,
  'POST /shutdown': done,
  'GET /openapi.json': undocumented<object>(),
};

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';
export type Answers = { [Route in keyof typeof ANSWERS]: z.infer<(typeof ANSWERS)[Route]> };

type StepOf<Word> = Word extends `:${string}` ? string | number : Word;
type Split<Path> = Path extends `${infer Word}/${infer Rest}` ? [StepOf<Word>, ...Split<Rest>] : [StepOf<Path>];
type StepsOf<Route, Verb extends Method> = Route extends `${Verb} /${infer Path}` ? Split<Path> : never;

/** A route's path as a client gives it, such as `['jobs', id, 'needs']`. */
export type RouteSteps<Verb extends Method> = StepsOf<keyof Answers, Verb>;

export type AnswerTo<Verb extends Method, Steps> = {
  [Route in keyof Answers]: Steps extends StepsOf<Route, Verb> ? Answers[Route] : never;
}[keyof Answers];
