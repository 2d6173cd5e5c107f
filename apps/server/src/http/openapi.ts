// The route table as an OpenAPI 3.1 document, whose schemas are JSON Schema 2020-12 as zod writes it.
import { ANSWERS, NAMED, named } from '@scansion/protocol/api';
import * as z from 'zod';
import { rolesWith } from '../access/roles.ts';
import { STATUS } from './errors.ts';
import { fullPathOf, type Route } from './route.ts';

type JsonSchema = z.core.JSONSchema.BaseSchema;

const answers: Record<string, z.ZodType> = ANSWERS;
const errorAnswer = named(
  'Error',
  z.object({
    error: z.object({
      code: z.enum(Object.keys(STATUS)),
      message: z.string().describe('Names the cause and the fix.'),
    }),
  }),
);

const PARAMETER = /:(\w+)/g;
const MEANINGS: Record<string, string> = { job: "A job's id, or a name, which means its latest run." };

/** As input, a field with a default is optional, and an object may hold more than it names. */
const AS_INPUT = { io: 'input' } as const;

const referenceTo = (id: string) => `#/components/schemas/${id}`;

function describeSchema(schema: z.ZodType): JsonSchema {
  const name = NAMED.get(schema);
  if (name) return { $ref: referenceTo(name.id) };
  const { $schema: _, ...described } = z.toJSONSchema(schema, AS_INPUT);
  return described;
}

const asJson = (schema: JsonSchema) => ({ 'application/json': { schema } });

function describeParameters({ path, query }: Route) {
  const inPath = [...path.matchAll(PARAMETER)].map(([, name = '']) => ({
    name,
    in: 'path',
    required: true,
    description: MEANINGS[name],
    schema: { type: 'string' },
  }));
  const { properties = {}, required = [] } = query ? describeSchema(query) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }));
  return [...inPath, ...inQuery];
}

function describeAccess({ permission, forPeers }: Route): string {
  if (permission === 'open') return 'Needs no token.';
  return permission === 'identify'
    ? 'Takes a token of any role.'
    : `Needs the role ${rolesWith(permission).join(' or ')}${forPeers ? ', or peer for its own jobs' : ''}.`;
}

/** "getJobsByJobChart", which client generators make a function's name. */
function operationIdOf({ method, path }: Route): string {
  const words = path.replaceAll(':', 'by/').match(/\w+/g) ?? [];
  return method.toLowerCase() + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}

function describeOperation(route: Route, topic: string) {
  const { method, path, summary, permission, body, sends } = route;
  const answer = answers[`${method} ${path}`];
  const content = answer ? asJson(describeSchema(answer)) : Object.fromEntries((sends ?? []).map((type) => [type, {}]));
  return {
    operationId: operationIdOf(route),
    tags: [topic],
    summary,
    description: describeAccess(route),
    security: permission === 'open' ? [] : undefined,
    parameters: describeParameters(route),
    requestBody: route.takesBytes
      ? { content: { 'application/octet-stream': {} } }
      : body && { required: !body.schema.safeParse({}).success, content: asJson(describeSchema(body.schema)) },
    responses: { 200: { description: 'Done.', content }, default: { $ref: '#/components/responses/Refusal' } },
  };
}

export function describeApi(table: Record<string, Route[]>, version: string, basePath: string) {
  const paths: Record<string, object> = {};
  for (const [topic, routes] of Object.entries(table)) {
    for (const route of routes) {
      const path = fullPathOf(route).replace(PARAMETER, '{$1}');
      paths[path] = { ...paths[path], [route.method.toLowerCase()]: describeOperation(route, topic) };
    }
  }
  const schemas = Object.entries(z.toJSONSchema(NAMED, { ...AS_INPUT, uri: referenceTo }).schemas);
  return {
    openapi: '3.1.0',
    info: { title: 'Scansion', version, description: 'An answer may hold more fields than are described here.' },
    servers: [{ url: basePath || '/' }],
    security: [{ token: [] }],
    tags: Object.keys(table).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From "scansion token create".' } },
      responses: { Refusal: { description: 'Refused.', content: asJson(describeSchema(errorAnswer)) } },
      schemas: Object.fromEntries(schemas.map(([id, { $schema: _, $id: __, ...schema }]) => [id, schema])),
    },
  };
}
