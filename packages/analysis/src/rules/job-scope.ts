// Which jobs a rule is for.
import type { Pattern } from '@scansion/protocol';
import { own } from './catalogue.ts';
import type { Rule } from './rule.ts';

/** `*` stands for any text. Taking each piece at its first place is always right, so nothing is tried twice. */
function matches(wildcard: string, text: string): boolean {
  const [first = '', ...pieces] = wildcard.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

export interface JobScope {
  pattern: Pattern['kind'];
  name: string;
  labels: Record<string, string>;
}

/** Why a rule does not run on a job, or null if it does. */
export function outOfScope({ patterns, jobs, labels }: Rule, job: JobScope): string | null {
  if (patterns && !patterns.includes(job.pattern)) {
    return `The rule is for the pattern ${patterns.join(' or ')}, and this job's is ${job.pattern}.`;
  }
  if (jobs && !jobs.some((wildcard) => matches(wildcard, job.name))) {
    return `The rule is for jobs named ${jobs.join(' or ')}, and this one is ${job.name}.`;
  }
  for (const [key, wanted] of labels ? Object.entries(labels) : []) {
    const value = own(job.labels, key);
    if (value !== undefined && matches(wanted, value)) continue;
    const found = value === undefined ? 'no such label' : `${key}=${value}`;
    return `The rule is for jobs with the label ${key}=${wanted}, and this one has ${found}.`;
  }
  return null;
}
