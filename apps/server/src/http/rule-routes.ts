import { checkRule, describeLanguage, ruleJsonSchema } from '@scansion/analysis/rules';
import {
  draftSchema,
  importRulesSchema,
  inspectSchema,
  parse,
  removeRuleSchema,
  replaySchema,
  restoreRuleSchema,
  ruleModeSchema,
  saveRuleSchema,
  thresholdsSchema,
} from '@scansion/protocol/schemas';
import { type Request, type Response, Router } from 'express';
import type { Services } from '../services.ts';
import { authorize } from './session.ts';

type RuleRequest = Request<{ id: string }>;

export function ruleRoutes({ tokens, rules: { editing, standing, drafts } }: Services): Router {
  const reading =
    (read: (request: RuleRequest, response: Response) => unknown) =>
    async (request: RuleRequest, response: Response) => {
      authorize(tokens, request, 'read');
      response.json(await read(request, response));
    };
  const writing =
    (write: (request: RuleRequest, who: string) => unknown) => async (request: RuleRequest, response: Response) => {
      response.json(await write(request, authorize(tokens, request, 'edit').name));
    };
  /** An edit answers with the rule as it then is. */
  const changing = (change: (id: string, body: unknown, who: string) => Promise<void>) =>
    writing(async ({ params: { id }, body }, who) => {
      await change(id, body, who);
      return standing.detail(id);
    });

  const save = changing((id, body, who) => {
    const { text, base, note } = parse(saveRuleSchema, body, 'The rule');
    return editing.save(id, text, { who, base }, note || null);
  });
  const setMode = changing((id, body, who) => {
    const { mode, base } = parse(ruleModeSchema, body, 'The mode');
    return editing.setMode(id, mode, { who, base });
  });
  const restore = changing((id, body, who) => {
    const { version, base } = parse(restoreRuleSchema, body, 'The version');
    return editing.restore(id, version, { who, base });
  });
  const remove = writing(async ({ params, body }, who) => {
    await editing.remove(params.id, { who, ...parse(removeRuleSchema, body, 'The removal') });
    return { ok: true };
  });
  const setThresholds = writing(async ({ body }, who) => {
    const { values, base } = parse(thresholdsSchema, body, 'The thresholds');
    await editing.setThresholds(values, { who, base });
    return editing.thresholds;
  });
  const replay = reading(({ body }, response) => {
    const { text, job } = parse(replaySchema, body, 'The replay');
    const left = new AbortController();
    response.on('close', () => left.abort());
    return drafts.replay(text, job, left.signal);
  });

  return Router()
    .get(
      '/rules',
      reading(async () => ({ rules: await standing.list() })),
    )
    .post(
      '/rules',
      writing(({ body }, who) => editing.import(parse(importRulesSchema, body, 'The import').files, who)),
    )
    .get(
      '/rules/:id',
      reading(({ params }) => standing.detail(params.id)),
    )
    .put('/rules/:id', save)
    .delete('/rules/:id', remove)
    .post('/rules/:id/mode', setMode)
    .post('/rules/:id/restore', restore)
    .get(
      '/jobs/:id/replay',
      reading(({ params }) => drafts.findingsOf(params.id)),
    )
    .get('/language', reading(describeLanguage))
    .get('/language/schema', reading(ruleJsonSchema))
    .get(
      '/thresholds',
      reading(() => editing.thresholds),
    )
    .put('/thresholds', setThresholds)
    .post(
      '/drafts/check',
      reading(({ body }) => checkRule(parse(draftSchema, body, 'The draft').text)),
    )
    .post(
      '/drafts/inspect',
      reading(({ body }) => drafts.inspect(parse(inspectSchema, body, 'The draft'))),
    )
    .post(
      '/drafts/capture',
      reading(({ body }) => drafts.capture(parse(inspectSchema, body, 'The draft'))),
    )
    .post('/drafts/replay', replay);
}
