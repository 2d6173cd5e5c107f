import { type Finding, stillHolds } from '@scansion/protocol';
import { Link } from 'react-router';
import { ruleRoute } from '../api/urls.ts';

/** Opens the rule that gave a finding on its job: live while it holds, and otherwise where it last began to. */
export function RuleLink({ job, finding }: { job: string; finding: Finding }) {
  const { rule, spans } = finding;
  if (rule === undefined) return null;
  const at = stillHolds(finding) ? undefined : spans.at(-1)?.fromSeconds;
  return <Link to={ruleRoute(rule, at === undefined ? { job } : { job, at: String(at) })}>Rule {rule}</Link>;
}
