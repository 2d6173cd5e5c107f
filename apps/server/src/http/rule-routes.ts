// The saved rules and the search's thresholds.
import { DEFAULT_THRESHOLDS } from '@scansion/analysis';
import { LIMITS } from '@scansion/protocol';
import {
  importRulesSchema,
  removeRuleSchema,
  restoreRuleSchema,
  ruleModeSchema,
  saveRuleSchema,
  thresholdsSchemaFor,
} from '@scansion/protocol/schemas';
import { done, route } from './route.ts';

const limitBytes = LIMITS.ruleRequestBytes;

export const RULE_ROUTES = [
  route({
    method: 'GET',
    path: '/rules',
    summary: 'List the rules',
    permission: 'read',
    changes: false,
    handle: async (_, { rules }) => ({ rules: await rules.standing.list() }),
  }),
  route({
    method: 'POST',
    path: '/rules',
    summary: 'Import rule files, all or none',
    permission: 'edit',
    changes: true,
    body: { name: 'The import', schema: importRulesSchema, limitBytes },
    handle: ({ body, holder }, { rules }) => rules.editing.import(body.files, holder.name),
  }),
  route({
    method: 'GET',
    path: '/rules/:id',
    summary: 'Get a rule, with its versions',
    permission: 'read',
    changes: false,
    handle: ({ params }, { rules }) => rules.standing.detail(params.id),
  }),
  route({
    method: 'PUT',
    path: '/rules/:id',
    summary: 'Save a rule whose tests pass',
    permission: 'edit',
    changes: true,
    body: { name: 'The rule', schema: saveRuleSchema, limitBytes },
    async handle({ params: { id }, body, holder }, { rules }) {
      await rules.editing.save(id, body.text, { who: holder.name, base: body.base }, body.note || null);
      return rules.standing.detail(id);
    },
  }),
  route({
    method: 'DELETE',
    path: '/rules/:id',
    summary: 'Remove a rule, or reset a built-in one',
    permission: 'edit',
    changes: true,
    body: { name: 'The removal', schema: removeRuleSchema },
    handle: ({ params, body, holder }, { rules }) =>
      done(rules.editing.remove(params.id, { who: holder.name, base: body.base })),
  }),
  route({
    method: 'POST',
    path: '/rules/:id/mode',
    summary: "Set a rule's mode",
    permission: 'edit',
    changes: true,
    body: { name: 'The mode', schema: ruleModeSchema },
    async handle({ params: { id }, body, holder }, { rules }) {
      await rules.editing.setMode(id, body.mode, { who: holder.name, base: body.base });
      return rules.standing.detail(id);
    },
  }),
  route({
    method: 'POST',
    path: '/rules/:id/restore',
    summary: 'Bring back an earlier version of a rule',
    permission: 'edit',
    changes: true,
    body: { name: 'The version', schema: restoreRuleSchema },
    async handle({ params: { id }, body, holder }, { rules }) {
      await rules.editing.restore(id, body.version, { who: holder.name, base: body.base });
      return rules.standing.detail(id);
    },
  }),
  route({
    method: 'GET',
    path: '/thresholds',
    summary: "Get the search's thresholds",
    permission: 'read',
    changes: false,
    handle: (_, { rules }) => rules.editing.thresholds,
  }),
  route({
    method: 'PUT',
    path: '/thresholds',
    summary: "Set the search's thresholds",
    permission: 'edit',
    changes: true,
    body: { name: 'The thresholds', schema: thresholdsSchemaFor(Object.keys(DEFAULT_THRESHOLDS)) },
    async handle({ body, holder }, { rules }) {
      await rules.editing.setThresholds(body.values, { who: holder.name, base: body.base });
      return rules.editing.thresholds;
    },
  }),
];
