// The rule language, and trying rules without saving them.
import { describeLanguage, ruleJsonSchema } from '@scansion/analysis/rules';
import { LIMITS } from '@scansion/protocol';
import { draftSchema, inspectSchema, replaySchema } from '@scansion/protocol/schemas';
import { route, untilLeft } from './route.ts';

/** Room for one rule in JSON's quoting, and for one that is too long to be told where to cut. */
const limitBytes = 4 * LIMITS.ruleBytes;

export const DRAFT_ROUTES = [
  route({
    method: 'GET',
    path: '/language',
    summary: "Get the rule language's variables and functions",
    permission: 'read',
    changes: false,
    handle: () => describeLanguage(),
  }),
  route({
    method: 'GET',
    path: '/language/schema',
    summary: 'Get the JSON Schema of a rule file',
    permission: 'read',
    changes: false,
    isConstant: true,
    handle: () => ruleJsonSchema(),
  }),
  route({
    method: 'GET',
    path: '/jobs/:job/replay',
    summary: "Get what the search and today's rules find in a job's record",
    permission: 'read',
    changes: false,
    handle: ({ params }, { rules }) => rules.drafts.findingsOf(params.job),
  }),
  route({
    method: 'POST',
    path: '/drafts/check',
    summary: 'Check a draft, and run its tests',
    permission: 'read',
    changes: false,
    body: { name: 'The draft', schema: draftSchema, limitBytes },
    handle: ({ body, holder }, { rules }) => rules.drafts.check(body.text, holder),
  }),
  route({
    method: 'POST',
    path: '/drafts/inspect',
    summary: "Get a draft's values at one moment of a job",
    permission: 'read',
    changes: false,
    body: { name: 'The draft', schema: inspectSchema, limitBytes },
    handle: ({ body, holder }, { rules }) => rules.drafts.inspect(body, holder),
  }),
  route({
    method: 'POST',
    path: '/drafts/capture',
    summary: 'Get a draft with one moment of a job as one more test',
    permission: 'read',
    changes: false,
    body: { name: 'The draft', schema: inspectSchema, limitBytes },
    handle: ({ body, holder }, { rules }) => rules.drafts.capture(body, holder),
  }),
  route({
    method: 'POST',
    path: '/drafts/replay',
    summary: 'Replay a draft on recorded jobs',
    permission: 'read',
    changes: false,
    body: { name: 'The replay', schema: replaySchema, limitBytes },
    handle: ({ body, holder, response }, { rules }) =>
      rules.drafts.replay(body.text, body.job, holder, untilLeft(response)),
  }),
];
