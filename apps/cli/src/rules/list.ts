import { columns, print, printJson } from '@scansion/client/terminal';
import { format, formatCount, type RuleHealth, type RuleSummary } from '@scansion/protocol';
import { getRules } from './files.ts';

const HEADINGS = ['RULE', 'MODE', 'ORIGIN', 'VERSION', 'FIRED', 'APPLIED', 'HELPED', 'HURT', 'ERROR', 'HEALTH'];

function describeHealth({ state, jobs, firing, lacking, note }: RuleHealth): string {
  if (state === 'ok') return `ok, firing on ${firing} of ${formatCount(jobs, 'job')}`;
  const words = state === 'no-data' ? `no data on ${lacking} of ${formatCount(jobs, 'job')}` : state;
  return note ? `${words}: ${note}` : words;
}

function rowOf({ id, mode, origin, version, record, health }: RuleSummary): string[] {
  const counts = [version, record.fired, record.applied, record.helped, record.hurt].map(String);
  return [id, mode, origin, ...counts, format(record.predictionError, 'share'), describeHealth(health)];
}

export async function listRules({ json }: { json?: boolean }): Promise<void> {
  const rules = await getRules();
  if (json) printJson(rules);
  else print(...columns([HEADINGS, ...rules.map(rowOf)]));
}
