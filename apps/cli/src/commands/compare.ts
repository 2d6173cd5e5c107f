import { call } from '@scansion/client/api';
import { columns, print, printJson } from '@scansion/client/terminal';
import { focusLabel, format, qualify, Refusal } from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';

const section = (head: string[], rows: string[][]) => (rows.length > 0 ? ['', ...columns([head, ...rows])] : []);

async function previousOf(job: string): Promise<string> {
  const { id } = await call('GET', ['jobs', job, 'previous']);
  if (id !== null) return id;
  throw new Refusal('not-found', `${job} has no earlier run of the same name. Give two jobs: scansion compare A B`);
}

const SLOWER = 2;

async function gate(job: string, query: object, json: boolean | undefined): Promise<void> {
  await ensureHomeServer();
  const result = await call('GET', ['jobs', job, 'gate'], query);
  if (json) printJson(result);
  else print(result.headline.text, ...result.notes);
  if (result.outcome === 'slower') process.exitCode = SLOWER;
}

/** One job alone is B, and is compared with the run before it. */
export async function compare(
  first: string,
  second: string | undefined,
  options: { json?: boolean; failSlower?: number },
): Promise<void> {
  const { failSlower: slower } = options;
  if (slower !== undefined) return gate(second ?? first, { slower, ...(second && { against: first }) }, options.json);
  const baseline = second === undefined ? await previousOf(first) : first;
  const comparison = await call('GET', ['jobs', second ?? first, 'compare', baseline]);
  if (options.json) return printJson(comparison);
  const { headline, notes, figures, settings, findings } = comparison;
  print(
    headline.text,
    ...notes,
    '',
    ...columns((['a', 'b'] as const).map((run) => [run.toUpperCase(), comparison[run].id, comparison[run].name])),
    ...section(
      ['', '', 'A', 'B'],
      figures.map(({ group, name, unit, a, b, precision }) => [
        group,
        name,
        qualify(format(a, unit), precision?.a),
        qualify(format(b, unit), precision?.b),
      ]),
    ),
    ...section(
      ['CHANGED', 'A', 'B'],
      settings.filter(({ isChanged }) => isChanged).map(({ name, a, b }) => [name, a ?? '–', b ?? '–']),
    ),
    ...section(
      ['FINDING', 'OF', 'IN B', 'A LOST', 'B LOST'],
      findings.map(({ id, focus, change, severity, a, b }) => [
        id,
        focusLabel(focus),
        change,
        ...[a, b].map((seconds) => format(severity === 'info' ? null : seconds, 'seconds')),
      ]),
    ),
  );
}
